package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// environment is Hugging Face's variables, with their defaults.
type environment struct {
	endpoint, cache, token string
	offline                bool
	patience               time.Duration // how long a server may stay silent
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
		token:    strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(saved))),
		offline:  slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))),
		patience: time.Duration(cmp.Or(seconds, 30)) * time.Second,
	}
}
