package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A derivation gives the columns that a tool's JSON holds in its own way. They replace plain fields of the same name.
// Its warning is about the row's label.
type derivation func(object gjson.Result, field func(name string, value gjson.Result)) (warning string)

// derivationsFor recognises the tools that wrote a file's first objects.
func derivationsFor(objects []gjson.Result) (found []derivation) {
	if len(objects) > 0 && !slices.ContainsFunc(objects, func(o gjson.Result) bool { return !isProdigyTask(o) }) {
		found = append(found, prodigyLabel)
	}
	if slices.ContainsFunc(objects, isLabelStudioTask) {
		found = append(found, labelStudioChoices)
	}
	if slices.ContainsFunc(objects, func(o gjson.Result) bool { return len(chatOf(o)) > 0 }) {
		found = append(found, chatMessages)
	}
	return found
}

func isProdigyTask(object gjson.Result) bool {
	return slices.Contains([]string{"accept", "reject", "ignore"}, object.Get("answer").Str)
}

// prodigyLabel is a task's label, or its chosen options, only if the annotator accepted it.
func prodigyLabel(task gjson.Result, field func(string, gjson.Result)) (warning string) {
	label := task.Get("label")
	if chosen := task.Get("accept"); chosen.IsArray() {
		label = chosen
	}
	switch {
	case !label.Exists():
	case task.Get("answer").Str == "accept":
		field("label", label)
	default:
		field("label", gjson.Result{})
		return "Rows that were rejected or ignored in Prodigy are read as unlabelled."
	}
	return ""
}

func isLabelStudioTask(object gjson.Result) bool {
	return object.Get("data").IsObject() && annotationsOf(object).IsArray()
}

func annotationsOf(task gjson.Result) gjson.Result {
	if older := task.Get("completions"); older.IsArray() {
		return older
	}
	return task.Get("annotations")
}

// choicePrefix starts the name of the column for each of Label Studio's Choices tags.
const choicePrefix = "choice:"

func labelStudioChoices(task gjson.Result, field func(string, gjson.Result)) (warning string) {
	answers := map[string][]gjson.Result{}
	for _, annotation := range annotationsOf(task).Array() {
		if annotation.Get("was_cancelled").Bool() {
			continue
		}
		for _, result := range annotation.Get("result").Array() {
			if choices := result.Get("value.choices"); choices.IsArray() {
				tag := result.Get("from_name").Str
				answers[tag] = append(answers[tag], choices)
			}
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(answers)) {
		agreed := answers[tag][0]
		differs := func(other gjson.Result) bool { return fmt.Sprint(other.Value()) != fmt.Sprint(agreed.Value()) }
		if slices.ContainsFunc(answers[tag], differs) {
			agreed = gjson.Result{}
			warning = "Rows on which Label Studio's annotations disagree are read as unlabelled."
		}
		field(choicePrefix+tag, agreed)
	}
	return warning
}

// userMessage is the column of a chat's one message from the user.
const userMessage = "messages.user"

type message struct{ role, content string }

// chatOf reads the layouts of OpenAI and ShareGPT.
func chatOf(object gjson.Result) (chat []message) {
	for _, m := range object.Get("messages").Array() {
		if role := fold(m.Get("role").Str); role != "" {
			chat = append(chat, message{role, contentOf(m.Get("content"))})
		}
	}
	shareGPTRoles := map[string]string{"human": "user", "user": "user", "gpt": "assistant", "system": "system"}
	for _, m := range object.Get("conversations").Array() {
		if role := shareGPTRoles[fold(m.Get("from").Str)]; role != "" {
			chat = append(chat, message{role, m.Get("value").Str})
		}
	}
	return chat
}

// contentOf joins the texts of a message that comes in parts.
func contentOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.Get("#.text").Array() {
		parts = append(parts, part.Str)
	}
	return strings.Join(parts, "\n")
}

// chatMessages gives each message by its place and by its role. A role with several messages is a list.
func chatMessages(object gjson.Result, field func(string, gjson.Result)) string {
	spoken := map[string]bool{}
	for i, m := range chatOf(object) {
		content := gjson.Result{Type: gjson.String, Str: m.content}
		field(fmt.Sprintf("messages.%d.content", i), content)
		if spoken[m.role] {
			content = gjson.Parse("[]")
		}
		spoken[m.role] = true
		field("messages."+m.role, content)
	}
	return ""
}
