// Package wire speaks version 3.0 of PostgreSQL's protocol on behalf of an engine.
//   - One goroutine reads a connection's messages, runs them and writes the answers.
//   - Answers wait in a buffer until it is large, or until the connection would wait for its client.
//   - One watcher, for the whole server, looks after connections whose statements take long.
//     It never blocks, so no client can hold up another.
package wire

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/sql/pgerr"
)

const (
	// watchInterval is half the longest time that a finished row waits for the next.
	watchInterval = 20 * time.Millisecond
	// ticksPerProbe says how often a long statement's client is checked for having left.
	ticksPerProbe = 25
	acceptBackoff = 100 * time.Millisecond
)

var errShutdown = fatal(pgerr.AdminShutdown, "terminating connection due to administrator command")

// Server serves the connections of some listeners.
type Server struct {
	listeners []net.Listener
	// tls is nil if it is not on offer.
	tls            *tls.Config
	binding        []byte
	engine         *engine.Engine
	maxMessageSize int

	closing chan struct{}
	running sync.WaitGroup

	mu    sync.Mutex
	conns map[*conn]struct{} // nil once closing
}

// Serve accepts connections in the background until Close. They may use TLS if there is a certificate.
func Serve(listeners []net.Listener, certificate *tls.Certificate, e *engine.Engine, maxMessageSize int) *Server {
	s := &Server{listeners: listeners, engine: e, maxMessageSize: maxMessageSize,
		closing: make(chan struct{}), conns: map[*conn]struct{}{}}
	if certificate != nil {
		s.tls = &tls.Config{Certificates: []tls.Certificate{*certificate}, NextProtos: []string{protocolName}, SessionTicketsDisabled: true}
		s.binding = channelBinding(certificate.Leaf)
	}
	for _, listener := range listeners {
		s.running.Go(func() { s.accept(listener) })
	}
	s.running.Go(s.watch)
	return s
}

// Close closes the listeners, ends every connection with 57P01, and waits for their sessions to close.
func (s *Server) Close() (err error) {
	close(s.closing)
	for _, listener := range s.listeners {
		err = errors.Join(err, listener.Close())
	}
	s.mu.Lock()
	for c := range s.conns {
		c.Hangup(errShutdown)
	}
	s.conns = nil
	s.mu.Unlock()
	s.running.Wait()
	return err
}

func (s *Server) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err == nil {
			err = s.admit(client.(stream))
		}
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // most likely out of file descriptors, which passes
			slog.Error("could not accept a connection", "error", err)
			time.Sleep(acceptBackoff)
		}
	}
}

func (s *Server) admit(client stream) error {
	c, err := newConn(s, client)
	if err != nil {
		return errors.Join(err, client.Close())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conns == nil {
		return errors.Join(net.ErrClosed, client.Close())
	}
	s.conns[c] = struct{}{}
	s.running.Go(func() {
		c.run()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, c)
	})
	return nil
}

func (s *Server) watch() {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.closing:
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		for c := range s.conns {
			c.visit()
		}
		s.mu.Unlock()
	}
}

// sighting is what the watcher remembers of a connection.
type sighting struct {
	turn  uint64
	ticks int // since turn last changed
}

// visit is the watcher's tick. It leaves alone a connection that has moved on since the last.
func (c *conn) visit() {
	turn := c.socket.turn.Load()
	if turn != c.seen.turn {
		c.seen = sighting{turn: turn}
		return
	}
	c.seen.ticks++
	if waiting := turn%2 == 1; waiting {
		if c.seen.ticks == 1 {
			c.socket.wakeIfPeerClosed()
		}
		return
	}
	c.out.offer()
	if c.seen.ticks%ticksPerProbe == 0 && c.socket.peerClosed() {
		c.Hangup(errClientLost)
	}
}
