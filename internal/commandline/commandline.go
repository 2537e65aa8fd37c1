// Package commandline takes a recorded command apart, so that advice can give it again with one thing changed.
package commandline

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"
)

// A Grammar gives the flags of one of drivel's commands, or nil if there is no such command.
type Grammar func(command string) *pflag.FlagSet

type grammarKey struct{}

// WithGrammar returns a context in which Parse understands drivel's commands.
func WithGrammar(ctx context.Context, g Grammar) context.Context {
	return context.WithValue(ctx, grammarKey{}, g)
}

// A Line is a command with one argument. Its methods give a changed copy.
type Line struct {
	Command, Input string
	flags          []flag
	grammar        Grammar
}

type flag struct {
	name, value string
	// words are as the user spelt it.
	words []string
}

// Parse reads a recorded command, which starts with the program's name. It reports whether that is one of drivel's, with one argument.
func Parse(ctx context.Context, args []string) (_ Line, understood bool) {
	grammar, _ := ctx.Value(grammarKey{}).(Grammar)
	if grammar == nil || len(args) < 2 {
		return Line{}, false
	}
	flags := grammar(args[1])
	if flags == nil {
		return Line{}, false
	}
	l := Line{Command: args[1], grammar: grammar}
	// This only splits the arguments. It sets no flag, and so opens no file.
	err := flags.ParseAll(args[2:], func(f *pflag.Flag, value string) error {
		words := []string{"--" + f.Name, value}
		if joined := words[0] + "=" + value; slices.Contains(args, joined) {
			words = []string{joined}
		} else if f.NoOptDefVal != "" {
			words = words[:1]
		}
		l.flags = append(l.flags, flag{f.Name, value, words})
		return nil
	})
	l.Input = flags.Arg(0)
	return l, err == nil && flags.NArg() == 1
}

// As is for another command, and keeps the flags that it has too.
func (l Line) As(command string) Line {
	if command != l.Command && l.grammar != nil {
		known := l.grammar(command)
		l.flags = slices.DeleteFunc(slices.Clone(l.flags), func(f flag) bool { return known.Lookup(f.name) == nil })
		l = l.Without("budget") // each command spends it on other things
	}
	l.Command = command
	return l
}

// On has another argument.
func (l Line) On(input string) Line {
	l.Input = input
	return l
}

// Without lacks some flags.
func (l Line) Without(names ...string) Line {
	l.flags = slices.DeleteFunc(slices.Clone(l.flags), func(f flag) bool { return slices.Contains(names, f.name) })
	return l
}

// With ends in a flag, in place of any of that name. The words are such as "--sample", "200".
func (l Line) With(words ...string) Line {
	name, value, _ := strings.Cut(strings.TrimPrefix(strings.Join(words, "="), "--"), "=")
	l = l.Without(name)
	l.flags = append(l.flags, flag{name, value, words})
	return l
}

// Value is the one that counts of a flag, or empty.
func (l Line) Value(name string) (value string) {
	for _, f := range l.flags {
		if f.name == name {
			value = f.value
		}
	}
	return value
}

// String is quoted for a shell.
func (l Line) String() string {
	input := l.Input
	if strings.HasPrefix(input, "-") {
		input = "./" + input
	}
	args := []string{"drivel", l.Command, input}
	for _, f := range l.flags {
		args = append(args, f.words...)
	}
	return shellquote.Join(args...)
}

// Folder is the one in which this process was given a command, or empty if there is no command.
func Folder(args []string) string {
	if len(args) == 0 {
		return ""
	}
	folder, _ := os.Getwd() // it is empty if it has been removed
	return folder
}
