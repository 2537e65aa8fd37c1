// Package secret reads a token by its name, so that only the name has to travel.
package secret

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/secretmanager/v1"

	"github.com/drivel-go/drivel/internal/fault"
)

var (
	// managed is the name of a secret in Google Secret Manager, with any region and version.
	managed = regexp.MustCompile(`^projects/[\w.:-]+(?:/locations/([a-z0-9-]+))?/secrets/[\w-]+(/versions/[\w-]+)?$`)
	isToken = regexp.MustCompile(`^[!-~]+$`)
)

// mostBytes is Secret Manager's own limit.
const mostBytes = 64 << 10

// Pin makes a file's name mean the same in any working folder.
func Pin(name string) string {
	if name == "" || managed.MatchString(name) {
		return name
	}
	absolute, _ := filepath.Abs(name)
	return cmp.Or(absolute, name)
}

// IsName reports whether a text is surely no token: it has the form of a managed secret's name, or is that of a file.
func IsName(text string) bool {
	_, missing := os.Stat(text)
	return managed.MatchString(text) || missing == nil
}

// IsFile reports whether a name is not that of a managed secret.
func IsFile(name string) bool { return !managed.MatchString(name) }

// Read gives the token in a file, or in a secret of Google Secret Manager. No error holds it.
func Read(ctx context.Context, name string) (string, error) {
	read := readFile
	if managed.MatchString(name) {
		read = readManaged
	}
	data, err := read(ctx, name)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(data))
	if !isToken.MatchString(token) || len(data) > mostBytes {
		return "", fault.Invalid("%s must hold one token, and nothing else", name)
	}
	return token, nil
}

func readFile(_ context.Context, name string) ([]byte, error) {
	f, err := os.Open(name)
	if problem, ok := errors.AsType[*fs.PathError](err); ok {
		// The name is left out, since it may be the token itself.
		return nil, fault.Invalid("its file cannot be opened (%w); give a file that every machine has, or projects/PROJECT/secrets/SECRET, and never the token itself", problem.Err)
	}
	defer f.Close()
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(f, mostBytes+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fault.Invalid("%w", err)
	}
	return data, nil
}

func readManaged(ctx context.Context, name string) ([]byte, error) {
	parts := managed.FindStringSubmatch(name)
	region, version := parts[1], parts[2]
	if version == "" {
		name += "/versions/latest"
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	service, err := secretmanager.NewService(ctx, clientOptions(region)...)
	if err != nil {
		return nil, fault.Invalid("%s needs Google's application default credentials: %w", name, err)
	}
	found, err := service.Projects.Secrets.Versions.Access(name).Context(ctx).Do()
	if answer, ok := errors.AsType[*googleapi.Error](err); ok && answer.Code <= http.StatusNotFound {
		return nil, fault.Invalid("Secret Manager refuses %s (%d: %s); the launcher and the workers each need the role secretmanager.secretAccessor", name, answer.Code, answer.Message)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach Secret Manager for %s: %w", name, err)
	}
	if found.Payload == nil {
		return nil, nil
	}
	return base64.StdEncoding.DecodeString(found.Payload.Data)
}

// clientOptions heed the variable by which gcloud is given another endpoint.
func clientOptions(region string) (options []option.ClientOption) {
	endpoint := os.Getenv("CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER")
	if endpoint == "" && region != "" {
		endpoint = "https://secretmanager." + region + ".rep.googleapis.com/"
	}
	if endpoint != "" {
		options = append(options, option.WithEndpoint(endpoint))
	}
	if strings.HasPrefix(endpoint, "http://") { // credentials never travel in the clear
		options = append(options, option.WithoutAuthentication())
	}
	return options
}

// MayGoTo reports whether a token would be safe on its way to a URL: encrypted, or never leaving this machine.
func MayGoTo(u *url.URL) bool {
	return u.Scheme == "https" || strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}

// The variables that hold the token of a model, and of a judge, that names no other.
const (
	ModelVariable = "DRIVEL_MODEL_TOKEN"
	JudgeVariable = "DRIVEL_JUDGE_TOKEN"
)

var apiVersion = regexp.MustCompile(`^api-version=(\d{4}-\d\d-\d\d(-preview)?|preview|latest|v1)$`)

// IsAPIVersion reports whether a URL's query is only the version that Azure asks for, which is no secret.
func IsAPIVersion(query string) bool { return apiVersion.MatchString(query) }
