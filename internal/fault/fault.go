// Package fault tells a user's mistake from a failure, and carries that
// difference through a Beam runner, which flattens errors to text.
package fault

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrInvalid matches every error that trying again cannot cure: wrong usage,
// input or model.
var ErrInvalid = errors.New("invalid usage or input")

// ErrLost matches the error for saved work that is damaged or gone. Doing that work again cures it.
var ErrLost = errors.New("saved work is lost")

type lost struct{ error }

func (lost) Is(target error) bool { return target == ErrLost }

// Lost is fmt.Errorf for an error that matches ErrLost.
func Lost(format string, args ...any) error { return lost{fmt.Errorf(format, args...)} }

type invalid struct{ error }

func (invalid) Is(target error) bool { return target == ErrInvalid }
func (e invalid) Unwrap() error      { return e.error }

// Invalid is fmt.Errorf for an error that matches ErrInvalid.
func Invalid(format string, args ...any) error { return invalid{fmt.Errorf(format, args...)} }

// ErrUnsupported matches the error for a sound model that drivel's own back ends cannot run. It matches ErrInvalid too.
var ErrUnsupported = errors.New("unsupported model")

type unsupported struct{ invalid }

func (unsupported) Is(target error) bool { return target == ErrUnsupported || target == ErrInvalid }

// Unsupported is fmt.Errorf for an error that matches ErrUnsupported.
func Unsupported(format string, args ...any) error {
	return unsupported{invalid{fmt.Errorf(format, args...)}}
}

// ErrTooLittle matches the error for sound rows that are too few or too alike for a job. It matches ErrInvalid too.
var ErrTooLittle = errors.New("too little data")

type tooLittle struct{ invalid }

func (tooLittle) Is(target error) bool { return target == ErrTooLittle || target == ErrInvalid }

// TooLittle is fmt.Errorf for an error that matches ErrTooLittle.
func TooLittle(format string, args ...any) error {
	return tooLittle{invalid{fmt.Errorf(format, args...)}}
}

type inFlag struct {
	error
	flag string
}

func (e inFlag) Unwrap() error { return e.error }

// InFlag says that err, which may be nil, lies in the value of a flag, named without its dashes.
func InFlag(flag string, err error) error {
	if err == nil {
		return nil
	}
	return inFlag{err, flag}
}

// Flag is Invalid for the value of a flag. Its message starts with that flag.
func Flag(flag, format string, args ...any) error {
	return InFlag(flag, Invalid("--%s %w", flag, fmt.Errorf(format, args...)))
}

// FlagOf is the first flag that an error lies in, or empty.
func FlagOf(err error) string {
	found, _ := errors.AsType[inFlag](err)
	return found.flag
}

// Checks collects the rules that a configuration breaks, to report them together.
type Checks []error

// Require records a broken rule unless ok.
func (c *Checks) Require(ok bool, format string, args ...any) {
	if !ok {
		*c = append(*c, Invalid(format, args...))
	}
}

// RequireFlag is Require for the value of a flag. Its message starts with that flag.
func (c *Checks) RequireFlag(flag string, ok bool, format string, args ...any) {
	if !ok {
		*c = append(*c, Flag(flag, format, args...))
	}
}

// Add records err, which may be nil.
func (c *Checks) Add(err error) { *c = append(*c, err) }

// Err is nil if every rule held.
func (c *Checks) Err() error { return errors.Join(*c...) }

// marks are the kinds of error that travel through a runner. An error is of the first that it matches.
var marks = []struct {
	prefix string
	kind   error
	remake func(format string, args ...any) error
}{
	{"drivel-too-little=", ErrTooLittle, TooLittle},
	{"drivel-invalid=", ErrInvalid, Invalid},
	{"drivel-lost=", ErrLost, Lost},
	{"drivel-failed=", nil, fmt.Errorf},
}

// Mark prepares err, which may be nil, for returning from a DoFn.
func Mark(err error) error {
	for _, m := range marks {
		if err != nil && (m.kind == nil || errors.Is(err, m.kind)) {
			return errors.New(m.prefix + strconv.Quote(err.Error()))
		}
	}
	return nil
}

// Recover cuts a marked error out of a runner's report. Other errors pass unchanged.
func Recover(err error) error {
	for _, m := range marks {
		if message, ok := marked(err, m.prefix); ok {
			return m.remake("%s", message)
		}
	}
	return err
}

func marked(err error, mark string) (message string, ok bool) {
	_, rest, _ := strings.Cut(err.Error(), mark)
	quoted, _ := strconv.QuotedPrefix(rest)
	message, bad := strconv.Unquote(quoted)
	return message, bad == nil
}
