package hub

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drivel-go/drivel/internal/secret"
)

// environment is Hugging Face's variables, with their defaults.
type environment struct {
	endpoint, cache, token string
	offline                bool
	patience               time.Duration // how long a server may stay silent
}

type tokenFromKey struct{}

// WithTokenFrom has Open take its token from a file or secret, unless the name is empty.
func WithTokenFrom(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, tokenFromKey{}, name)
}

func (e *environment) takeNamedToken(ctx context.Context) (err error) {
	name, _ := ctx.Value(tokenFromKey{}).(string)
	if name == "" || e.offline {
		return nil
	}
	if e.token, err = secret.Read(ctx, name); err != nil {
		return fmt.Errorf("the Hub's token: %w", err)
	}
	return nil
}

func readEnvironment() environment {
	user, _ := os.UserHomeDir()
	// Hugging Face's libraries expand ~ and $NAME in these, which a shell leaves in a quoted value.
	path := func(variable string) string {
		value := os.ExpandEnv(os.Getenv(variable))
		if value == "~" || strings.HasPrefix(value, "~/") {
			return user + value[1:]
		}
		return value
	}
	home := cmp.Or(path("HF_HOME"), filepath.Join(cmp.Or(path("XDG_CACHE_HOME"), filepath.Join(user, ".cache")), "huggingface"))
	saved, _ := os.ReadFile(cmp.Or(path("HF_TOKEN_PATH"), filepath.Join(home, "token")))
	seconds, _ := strconv.ParseUint(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 10, 31)
	return environment{
		endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		cache:    cmp.Or(path("HF_HUB_CACHE"), path("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub")),
		token:    strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"), string(saved))),
		offline:  slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE")))),
		patience: time.Duration(cmp.Or(seconds, 30)) * time.Second,
	}
}
