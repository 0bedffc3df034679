package peer

import (
	"errors"
	"net"
	"path/filepath"
	"testing"
)

func connect(t *testing.T, network, address string) (client net.Conn, accepted Conn) {
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	client, dialErr := net.Dial(network, listener.Addr().String())
	server, err := listener.Accept()
	if err := errors.Join(dialErr, err, listener.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server.(Conn)
}

func TestOurOwnConnectionsAreRecognized(t *testing.T) {
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": filepath.Join(t.TempDir(), "s")} {
		if _, accepted := connect(t, network, address); !IsOwner(accepted) {
			t.Errorf("%s: the client is not known to be us", network)
		}
	}
}

// A client can send its statements and close its socket before the server has looked.
func TestAClosedSocketHasNoOwner(t *testing.T) {
	client, accepted := connect(t, "tcp", "127.0.0.1:0")
	if err := client.Close(); err != nil {
		t.Fatal(err)
	}
	if uid, err := UID(accepted); !errors.Is(err, ErrUnknown) {
		t.Errorf("got %d, %v", uid, err)
	}
}

func TestAListenerIsNotTakenForTheClient(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	address := listener.Addr().(*net.TCPAddr)
	if uid, err := tcpOwner(address.AddrPort(), address.AddrPort()); !errors.Is(err, ErrUnknown) {
		t.Errorf("got %d, %v", uid, err)
	}
	if !WorksOverTCP(address) {
		t.Error("the system is said not to tell")
	}
}
