package runners

import (
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	_ "unsafe" // for go:linkname

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// serverOptions are what gRPC gives every new server. Prism and its worker pool make theirs
// out of reach, with no option for who may call, so this is the one way to say that.
//
//go:linkname serverOptions google.golang.org/grpc.globalServerOptions
var serverOptions []grpc.ServerOption

var startingPrivately sync.Mutex

// privately calls start, and has the gRPC servers that it makes hang up on any caller but this process.
func privately(start func() error) error {
	startingPrivately.Lock()
	defer startingPrivately.Unlock()
	others := serverOptions
	serverOptions = append(slices.Clip(others), grpc.Creds(doorkeeper{insecure.NewCredentials()}))
	defer func() { serverOptions = others }()
	return start()
}

// outsidePools counts the jobs under way whose workers the user runs in another process.
var outsidePools atomic.Int64

// A doorkeeper looks at each connection before a byte of it is read.
type doorkeeper struct {
	credentials.TransportCredentials
}

// admitted counts the connections that any has let in, which shows that gRPC has heeded serverOptions.
var admitted atomic.Int64

func (d doorkeeper) ServerHandshake(c net.Conn) (net.Conn, credentials.AuthInfo, error) {
	from, to := c.RemoteAddr().(*net.TCPAddr), c.LocalAddr().(*net.TCPAddr)
	isWorker := outsidePools.Load() > 0 && isOfThisUser(from, to)
	if !isWorker && !isOfThisProcess(from, to) {
		return nil, nil, fmt.Errorf("%s is not this process", from)
	}
	admitted.Add(1)
	return d.TransportCredentials.ServerHandshake(c)
}
