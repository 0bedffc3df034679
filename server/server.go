// Package server embeds a Tributary database in a Go program. Any PostgreSQL driver connects to it:
//
//	db, err := server.Open(server.Config{Dir: "data"})
//	if err != nil {
//		return err
//	}
//	defer db.Close()
//	conn, err := pgx.Connect(ctx, db.URL("postgres"))
package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/server/internal/extend"
	"github.com/tributarydb/tributary/server/internal/wire"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/settings"
)

// Config says where a server keeps its data and listens.
type Config struct {
	// Dir is the data directory, which is created if need be. Only one server can have it open.
	Dir string
	// Host is "localhost" or a loopback address, and by default 127.0.0.1.
	// There are no passwords yet, so any other is refused.
	Host string
	// Port is the TCP port, or 0 for any free one.
	Port int
	// Settings are run-time parameters by their SQL names, such as "shared_buffers": "1GB".
	Settings map[string]string
	// Extensions add to what the server can do.
	Extensions testbed.Extensions
}

// Server is a running database.
type Server struct {
	addr   net.Addr
	engine *engine.Engine
	close  func() error
}

// Open opens the data directory, and returns once clients can connect.
func Open(c Config) (*Server, error) {
	if c.Dir == "" {
		return nil, errors.New("no data directory was given")
	}
	if err := parser.CheckStack(); err != nil {
		return nil, err
	}
	extensions, err := extend.Engine(c.Extensions)
	if err != nil {
		return nil, err
	}
	listener, err := listen(cmp.Or(c.Host, "127.0.0.1"), c.Port)
	if err != nil {
		return nil, err
	}
	values, err := c.values(listener.Addr().(*net.TCPAddr))
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	e, err := engine.Open(engine.Config{Settings: values, Extensions: extensions})
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	clients := wire.Serve(listener, e, int(values.MaxMessageSize))
	return &Server{
		addr: listener.Addr(), engine: e,
		close: sync.OnceValue(func() error { return errors.Join(clients.Close(), e.Close()) }),
	}, nil
}

// Addr is the address that the server listens on.
func (s *Server) Addr() net.Addr { return s.addr }

// URL connects to a database as the superuser. A new server has the database "postgres".
func (s *Server) URL(database string) string {
	u := url.URL{Scheme: "postgres", User: url.User("postgres"), Host: s.addr.String(), Path: "/" + database, RawQuery: "sslmode=disable"}
	return u.String()
}

// Metric is one figure about a server, named as Prometheus would have it.
type Metric struct {
	Name, Help string
	// Counter is set if it only ever grows.
	Counter bool
	Value   float64
}

// Metrics returns the current figures.
func (s *Server) Metrics() (metrics []Metric) {
	for _, m := range s.engine.Metrics() {
		metrics = append(metrics, Metric(m))
	}
	return metrics
}

// Close disconnects every client with SQLSTATE 57P01, rolls back their open transactions,
// and closes the data directory. It may be called again.
func (s *Server) Close() error { return s.close() }

func listen(host string, port int) (*net.TCPListener, error) {
	if host == "localhost" {
		host = "127.0.0.1"
	}
	ip, err := netip.ParseAddr(host)
	if err != nil || !ip.IsLoopback() {
		return nil, fmt.Errorf("refusing to listen on %q: there are no passwords yet, so the host must be localhost or a loopback address", host)
	}
	if port < 0 || port > math.MaxUint16 {
		return nil, fmt.Errorf("port %d is outside the range 0 to %d", port, math.MaxUint16)
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, uint16(port))))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("port %d on %s is already in use; is another server running?", port, host)
	}
	return listener, err
}

// values returns the settings of a server that listens on addr.
func (c Config) values(addr *net.TCPAddr) (*settings.Values, error) {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	all := map[string]string{"data_directory": dir, "listen_addresses": addr.IP.String(), "port": strconv.Itoa(addr.Port)}
	for name, value := range c.Settings {
		if _, taken := all[strings.ToLower(name)]; taken {
			return nil, fmt.Errorf("parameter %q is given twice, or has a field of its own in the configuration", name)
		}
		all[strings.ToLower(name)] = value
	}
	values := settings.Defaults()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if values, err = values.Set(name, all[name], settings.AtStart); err != nil {
			return nil, err
		}
	}
	return values, nil
}
