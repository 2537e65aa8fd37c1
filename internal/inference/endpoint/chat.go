package endpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
)

// Chat is OpenAI's chat completions. It asks about one text a request, and reads the labels' log-probabilities from the answer.
type Chat struct {
	// Model is the server's name for it. It is left out if empty.
	Model string
	// Prompt has {text}, and may have {context} and {labels}.
	Prompt string
	Labels []string
}

// mostAlternatives is the most that OpenAI gives for a token.
const mostAlternatives = 20

// AnswerTokens is the most that an answer may have. It has room for some markup, and for the longest label at two bytes a token.
func (c Chat) AnswerTokens() int {
	longest := 0
	for _, label := range c.Labels {
		longest = max(longest, len(label))
	}
	return 2 + (longest+1)/2
}

// request fills the prompt in one pass, so a text that holds {context} or any other mark stays as it is.
func (c Chat) request(inputs []Input) map[string]any {
	in := inputs[0]
	content := strings.NewReplacer("{text}", in.Text, "{context}", in.Context, "{labels}", strings.Join(c.Labels, ", ")).Replace(c.Prompt)
	body := map[string]any{
		"messages":    []map[string]string{{"role": "user", "content": content}},
		"temperature": 0, "max_tokens": c.AnswerTokens(), "logprobs": true, "top_logprobs": mostAlternatives,
	}
	if c.Model != "" {
		body["model"] = c.Model
	}
	return body
}

type candidate struct {
	Token   string
	Logprob float64
}

// A step is one token of the answer, and the likeliest that might have stood there.
type step struct {
	candidate
	Alternatives []candidate `json:"top_logprobs"`
}

func (c Chat) answers(body []byte, _ int) ([]Answer, error) {
	var reply struct {
		Choices []struct {
			Message  struct{ Content string }
			Logprobs struct{ Content []step }
		}
	}
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return nil, refusal{errors.New("the endpoint's answer is not a chat completion")}
	}
	said := reply.Choices[0].Message.Content
	steps := reply.Choices[0].Logprobs.Content
	if said != "" && (len(steps) == 0 || len(steps[0].Alternatives) == 0) {
		return nil, fault.Invalid("the endpoint gives no top_logprobs, so its labels have no probabilities; use a model and a server that do")
	}
	scores := c.probabilities(steps)
	if scores == nil {
		return []Answer{{Err: fmt.Errorf("the model began its answer with %.40q, and was very unlikely to give any label", said)}}, nil
	}
	return []Answer{{Scores: scores}}, nil
}

// leastMass is the probability that the labels must have together. Under that, the model is saying something else.
const leastMass = 0.05

// probabilities follows the answer for as long as it may still become a label. At each token, an alternative that
// could only become one label counts for that label. It is nil if those come to under leastMass.
func (c Chat) probabilities(steps []step) map[string]float64 {
	mass := make([]float64, len(c.Labels))
	// A label that no alternative shows is less likely than all that do.
	rarest := 1.0
	chance, written := 1.0, ""
	for _, s := range steps {
		for _, other := range s.Alternatives {
			p := float64(chance * fmath.Exp(other.Logprob))
			if p > 0 {
				rarest = min(rarest, p)
			}
			if other.Token != s.Token {
				c.credit(mass, written+other.Token, p)
			}
		}
		chance *= fmath.Exp(s.Logprob)
		written += s.Token
		if open, _ := c.match(written); len(open) == 0 {
			break
		}
	}
	c.credit(mass, written, chance)

	var total float64
	for _, p := range mass {
		total += p
	}
	if total < leastMass || math.IsInf(total, 0) {
		return nil
	}
	for i, p := range mass {
		if p == 0 {
			mass[i] = rarest / 2
			total += mass[i]
		}
	}
	scores := map[string]float64{}
	for i, label := range c.Labels {
		scores[label] = mass[i] / total
	}
	return scores
}

// credit adds p to the label that an answer spells or, failing that, to the only one that it begins.
func (c Chat) credit(mass []float64, answer string, p float64) {
	open, spelled := c.match(answer)
	switch {
	case spelled >= 0:
		mass[spelled] += p
	case len(open) == 1:
		mass[open[0]] += p
	}
}

// match gives the labels that more tokens could still make of an answer, and the longest that it starts with as a whole word, or -1.
func (c Chat) match(answer string) (open []int, spelled int) {
	answer = Bare(answer)
	spelled = -1
	for i, label := range c.Labels {
		label = Bare(label)
		rest, starts := strings.CutPrefix(answer, label)
		if !starts {
			if strings.HasPrefix(label, answer) {
				open = append(open, i)
			}
			continue
		}
		next, _ := utf8.DecodeRuneInString(rest)
		endsWord := !unicode.IsLetter(next) && !unicode.IsDigit(next)
		isLongest := spelled < 0 || len(c.Labels[i]) > len(c.Labels[spelled])
		if endsWord && isLongest {
			spelled = i
		}
	}
	return open, spelled
}

// Bare is an answer or a label without its case, and without the spaces, quotation marks and emphasis before it.
func Bare(answer string) string {
	return strings.ToLower(strings.TrimLeft(answer, " \t\r\n\"'`*_“‘"))
}
