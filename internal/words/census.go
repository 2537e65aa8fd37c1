package words

import "strings"

// A Census counts the words at the start of some texts, to tell their language.
type Census struct {
	Words, StopWords int64
	// Turkish are the words that have a letter of Turkish or Azerbaijani.
	Turkish int64 `json:",omitempty"`
}

// Add counts one more text.
func (c *Census) Add(text string) {
	const enough = 400
	for _, w := range Split(Cut(text, enough)) {
		c.Words++
		if len(w.Text) > 1 && IsStop(Fold(w.Text)) {
			c.StopWords++
		}
		if hasTurkishLetter(w.Text) {
			c.Turkish++
		}
	}
}

// Merge counts the texts of another.
func (c *Census) Merge(other Census) {
	c.Words += other.Words
	c.StopWords += other.StopWords
	c.Turkish += other.Turkish
}

// LooksForeign is true if under an eighth of the words are English stop words.
// English prose has a third or more, and German about one in twenty.
func (c Census) LooksForeign() bool { return c.Words >= 20 && 8*c.StopWords < c.Words }

// LooksTurkish is true if one word in sixteen has a Turkish letter. Turkish prose has one in four or so.
func (c Census) LooksTurkish() bool { return c.Turkish > 0 && 16*c.Turkish >= c.Words }

func hasTurkishLetter(text string) bool { return strings.ContainsAny(text, "ıİğĞəƏ") }
