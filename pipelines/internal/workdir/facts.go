package workdir

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/drivel-go/drivel/io/rundir"
)

// Digest is the same for two claims if one command would resume the other's run.
func Digest(c rundir.Claim) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", c.Command, factsOf(c)))
	return fmt.Sprintf("%x", sum[:6])
}

func differences(old, now rundir.Claim) (changes []string) {
	if old.Command != now.Command {
		return []string{"it was drivel " + old.Command}
	}
	before, after := factsOf(old), factsOf(now)
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if was, is := before[name], after[name]; was != is {
			changes = append(changes, fmt.Sprintf("%s was %s and is now %s", name, brief(was), brief(is)))
		}
	}
	return changes
}

// factsOf flattens a claim. A model counts by its digest, wherever it now lies.
func factsOf(c rundir.Claim) map[string]string {
	facts := map[string]string{"format version": fmt.Sprint(c.FormatVersion), "output format": c.OutputFormat}
	for name, value := range c.Settings {
		text, _ := json.Marshal(value) // it came from JSON, or is about to be written as JSON
		facts[name] = string(text)
	}
	for role, m := range c.Models {
		facts[role] = m.Digest
		facts[role+" precision"] = m.Precision
		if m.Revision != "" {
			facts[role+" revision"] = m.Revision
		}
		for name, value := range m.Options {
			facts[role+" "+name] = value
		}
	}
	for _, in := range c.Inputs {
		facts["input "+in.Name] = fmt.Sprintf("%d bytes of %s", in.Size, in.Version)
	}
	for _, in := range c.Against {
		facts["compared file "+in.Name] = fmt.Sprintf("%d bytes of %s", in.Size, in.Version)
	}
	for name, value := range c.Tags {
		facts["tag "+name] = fmt.Sprintf("%q", value)
	}
	return facts
}

func brief(fact string) string {
	const most = 56
	switch {
	case fact == "":
		return "absent"
	case len([]rune(fact)) > most:
		return fmt.Sprintf("%.*s…", most, fact)
	}
	return fact
}
