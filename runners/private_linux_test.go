package runners

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc"

	"github.com/drivel-go/drivel/internal/fixture"
)

// ownPorts are those on which this process listens.
func ownPorts(t *testing.T) (ports []string) {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "ss", "-Hltnp").Output()
	if err != nil {
		fixture.Lacks(t, "iproute2 to list ports: %v", err)
	}
	for _, found := range regexp.MustCompile(fmt.Sprintf(`:(\d+) .*pid=%d,`, os.Getpid())).FindAllStringSubmatch(string(listing), -1) {
		ports = append(ports, found[1])
	}
	return ports
}

// greets reports whether the gRPC server on a port sends its first frame to another process, of a user.
func greets(ctx context.Context, port string, user uint32) bool {
	client := exec.CommandContext(ctx, "bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/"+port+" && timeout 10 head -c 9 <&3 | wc -c")
	client.Dir = "/"
	client.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	out, _ := client.Output()
	return strings.TrimSpace(string(out)) == "9"
}

func TestPrismIsClosedToOtherUsersAndProcesses(t *testing.T) {
	const root, nobody = 0, 65534
	if os.Getuid() != root {
		fixture.Lacks(t, "root to be a second user")
	}
	// An ordinary server shows that they can get through at all.
	control, err := net.Listen("tcp", "127.0.0.1:0")
	fixture.Must(t, err)
	server := grpc.NewServer()
	go func() { _ = server.Serve(control) }()
	defer server.Stop()
	open := fmt.Sprint(control.Addr().(*net.TCPAddr).Port)

	tried := 0
	probe := func() {
		for _, port := range ownPorts(t) {
			tried++
			for _, user := range []uint32{nobody, root} {
				if got := greets(t.Context(), port, user); got != (port == open) {
					t.Errorf("port %s greets user %d: %v", port, user, got)
				}
			}
		}
	}
	ownPorts(t) // it may skip, which only the test's own goroutine can
	fixture.Must(t, runAct(context.WithValue(t.Context(), meanwhileKey{}, probe), "call"))
	if tried < 3 {
		t.Errorf("%d ports were tried, but Prism and its worker pool have one each", tried)
	}
}
