package gate

import (
	"regexp"
	"strings"
	"testing"
)

func TestQuotedTextsLinkToNobodyOnGitHub(t *testing.T) {
	const text = "@ann and @org/team see #12, GH-3, owner/name#4, https://example.com or www.example.com"
	var page strings.Builder
	if err := (Outcome{Results: []Result{{Detail: text}}}).WriteMarkdown(&page); err != nil {
		t.Fatal(err)
	}
	// GitHub looks for links once the backslashes are gone, and within each run of text.
	unescaped := strings.ReplaceAll(page.String(), `\`, "")
	if link := regexp.MustCompile(`@\w|#\d|GH-\d|://|www\.`).FindString(unescaped); link != "" {
		t.Errorf("%s would be linked in %s", link, &page)
	}
	if !strings.Contains(strings.ReplaceAll(unescaped, "<!---->", ""), text) {
		t.Errorf("the text does not show in %s", &page)
	}
}
