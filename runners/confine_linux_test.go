package runners

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

const serverAddress = "192.0.2.1"

// Two network namespaces, joined only to each other, stand for two hosts.
func TestPrismIsClosedToOtherHosts(t *testing.T) {
	if client := os.Getenv("DRIVEL_TEST_CLIENT"); client != "" {
		serveAndProbe(t, client)
		return
	}
	server, client := fmt.Sprint("drivel-server-", os.Getpid()), fmt.Sprint("drivel-client-", os.Getpid())
	for _, name := range []string{server, client} {
		if out, err := exec.Command("ip", "netns", "add", name).CombinedOutput(); err != nil {
			fixture.Lacks(t, "root and iproute2 to make network namespaces: %v %s", err, out)
		}
		t.Cleanup(func() { _ = exec.Command("ip", "netns", "delete", name).Run() })
	}
	for _, args := range []string{
		"-n " + server + " link add name v0 type veth peer name v1 netns " + client,
		"-n " + server + " address add " + serverAddress + "/30 dev v0",
		"-n " + client + " address add 192.0.2.2/30 dev v1",
		"-n " + server + " link set v0 up", "-n " + server + " link set lo up", "-n " + client + " link set v1 up",
	} {
		if out, err := exec.Command("ip", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("ip %s: %v %s", args, err, out)
		}
	}
	inside := exec.Command("ip", "netns", "exec", server, os.Args[0], "-test.run", t.Name())
	inside.Env = append(os.Environ(), "DRIVEL_TEST_CLIENT="+client)
	if out, err := inside.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func serveAndProbe(t *testing.T, client string) {
	t.Helper()
	fixture.Must(t, runAct(t.Context(), "nothing"))
	// An ordinary listener shows that the other host can get through at all.
	control, err := net.Listen("tcp", ":0")
	fixture.Must(t, err)
	defer control.Close()
	open := strconv.Itoa(control.Addr().(*net.TCPAddr).Port)
	listing, err := exec.Command("ss", "-Hltn").Output()
	fixture.Must(t, err)
	ports := regexp.MustCompile(`:(\d+) `).FindAllStringSubmatch(string(listing), -1)
	if len(ports) < 2 {
		t.Fatalf("Prism is not listening:\n%s", listing)
	}
	for _, port := range ports {
		probe := exec.Command("ip", "netns", "exec", client, "timeout", "5", "bash", "-c", "exec 3<>/dev/tcp/"+serverAddress+"/"+port[1])
		if reached := probe.Run() == nil; reached != (port[1] == open) {
			t.Errorf("port %s: reached is %v\n%s", port[1], reached, listing)
		}
	}
}
