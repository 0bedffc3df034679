package server

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tributarydb/tributary/sql/settings"
)

// parseHost reads Config.Host. Every address of the machine is the zero one.
func parseHost(host string) (netip.Addr, error) {
	switch host {
	case "", "localhost":
		host = "127.0.0.1"
	case "*":
		return netip.Addr{}, nil
	}
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return ip, fmt.Errorf("cannot listen on %q: the host must be localhost, * or an IP address", host)
	}
	return ip, nil
}

func listenTCP(ip netip.Addr, port int) (*net.TCPListener, error) {
	if port < 0 || port > math.MaxUint16 {
		return nil, fmt.Errorf("port %d is outside the range 0 to %d", port, math.MaxUint16)
	}
	addr := net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, uint16(port)))
	listener, err := net.ListenTCP("tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d on %s is already in use; is another server running?", port, addr.IP)
	}
	return listener, err
}

// listenUnix makes the socket that clients look for in a directory, in place of one that a crash has left.
func listenUnix(dir string, port int) (net.Listener, error) {
	path := filepath.Join(dir, fmt.Sprint(".s.PGSQL.", port))
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if other, err := net.Dial("unix", path); err == nil {
			return nil, errors.Join(fmt.Errorf("%s is already in use; is another server running?", path), other.Close())
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // listening reports it if this fails
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	// Every account may connect, as it may on loopback: it has yet to log in.
	if err := os.Chmod(path, fs.ModePerm); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// loadCertificate returns nil if TLS is off.
func loadCertificate(values *settings.Values) (*tls.Certificate, error) {
	if !values.SSL {
		return nil, nil
	}
	inData := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(values.DataDirectory, path)
	}
	certificate, err := tls.LoadX509KeyPair(inData(cmp.Or(values.SSLCertFile, "server.crt")),
		inData(cmp.Or(values.SSLKeyFile, "server.key")))
	if err != nil {
		return nil, fmt.Errorf("cannot use ssl_cert_file and ssl_key_file: %w", err)
	}
	return &certificate, nil
}
