package results_test

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/drivel-go/drivel/internal/fixture"
)

// firefox opens a page over WebDriver BiDi. The test fails at any error that the page logs.
func firefox(t *testing.T, html []byte) tab {
	t.Helper()
	remote := bidi{t, dial(t, startFirefox(t))}
	remote.must("session.new", object{"capabilities": object{}})
	remote.must("session.subscribe", object{"events": []string{"log.entryAdded"}})
	context := remote.must("browsingContext.create", object{"type": "tab"}).Context
	b := tab{t: t}
	b.resize = func(width, height int) {
		remote.must("browsingContext.setViewport", object{"context": context, "viewport": object{"width": width, "height": height}})
	}
	b.evaluate = func(script string) (string, error) {
		got, err := remote.call("script.evaluate", object{"expression": script, "awaitPromise": true, "target": object{"context": context}})
		if got.ExceptionDetails.Text != "" {
			err = errors.New(got.ExceptionDetails.Text)
		}
		return got.Result.Value, err
	}
	b.resize(phoneWidth, 800)
	remote.must("browsingContext.navigate", object{"context": context, "url": "file://" + saved(t, html), "wait": "complete"})
	return b
}

// startFirefox gives the address of a browser that can resolve no name, and whose proxy refuses everything.
func startFirefox(t *testing.T) (address string) {
	t.Helper()
	program, err := exec.LookPath("firefox-esr")
	if err != nil {
		fixture.Lacks(t, "firefox-esr on the PATH")
	}
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	port := proxy.Listener.Addr().(*net.TCPAddr).Port
	var preferences strings.Builder
	for name, value := range (object{
		"dns.disabled": true, "trr.mode": 5, "captive-portal-service.enabled": false, "connectivity-service.enabled": false,
		"proxy.type": 1, "proxy.failover_direct": false, "proxy.allow_bypass": false,
		"proxy.http": "127.0.0.1", "proxy.http_port": port, "proxy.ssl": "127.0.0.1", "proxy.ssl_port": port,
	}) {
		fmt.Fprintf(&preferences, "user_pref(\"network.%s\", %#v);\n", name, value)
	}
	profile := fixture.Write(t, map[string]string{"user.js": preferences.String()})
	browser := exec.CommandContext(t.Context(), program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "--remote-allow-origins", origin)
	browser.Env = append(os.Environ(), "HOME="+profile)
	log, err := browser.StderrPipe()
	fixture.Must(t, err)
	fixture.Must(t, browser.Start())
	t.Cleanup(func() { _ = browser.Wait() }) // it has been killed
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, address, isUp := strings.Cut(lines.Text(), "BiDi listening on "); isUp {
			return address
		}
	}
	t.Fatal("Firefox did not start")
	return ""
}

func dial(t *testing.T, address string) *websocket.Conn {
	t.Helper()
	socket, err := websocket.Dial(address+"/session", "", origin)
	fixture.Must(t, err)
	return socket
}

const origin = "http://localhost"

type object = map[string]any

type bidi struct {
	t      *testing.T
	socket *websocket.Conn
}

type answer struct {
	Context          string
	Result           struct{ Value string }
	ExceptionDetails struct{ Text string }
}

func (b bidi) call(method string, params object) (answer, error) {
	err := websocket.JSON.Send(b.socket, object{"id": 1, "method": method, "params": params})
	for err == nil {
		var message struct {
			Type, Message string
			Result        answer
			Params        struct{ Level, Text string }
		}
		err = websocket.JSON.Receive(b.socket, &message)
		switch {
		case message.Type == "success":
			return message.Result, err
		case message.Type == "error":
			err = errors.New(message.Message)
		case message.Params.Level == "error":
			b.t.Errorf("Firefox reports %s", message.Params.Text)
		}
	}
	return answer{}, err
}

func (b bidi) must(method string, params object) answer {
	b.t.Helper()
	got, err := b.call(method, params)
	fixture.Must(b.t, err)
	return got
}
