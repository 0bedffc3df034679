package launch

import (
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const shardDelay = 200 * time.Millisecond

// slowLink passes connections on to a server. While slow is set, it holds back what is sent there for shardDelay.
type slowLink struct {
	net.Listener
	slow    *atomic.Bool
	running sync.WaitGroup
}

func newSlowLink(target string, slow *atomic.Bool) (*slowLink, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &slowLink{Listener: listener, slow: slow}
	l.running.Go(func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			l.running.Go(func() { l.carry(near, target) })
		}
	})
	return l, nil
}

// carry ends when either side hangs up. The coordinator learns of any failure from that.
func (l *slowLink) carry(near net.Conn, target string) {
	far, err := net.Dial("tcp", target)
	if err != nil {
		_ = near.Close()
		return
	}
	pass := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		_ = errors.Join(near.Close(), far.Close())
	}
	l.running.Go(func() { pass(near, far) })
	pass(lateWriter{far, l.slow}, near)
}

// close comes after the link's clients have closed their connections.
func (l *slowLink) close() error {
	defer l.running.Wait()
	return l.Close()
}

type lateWriter struct {
	to   io.Writer
	late *atomic.Bool
}

func (w lateWriter) Write(p []byte) (int, error) {
	if w.late.Load() {
		time.Sleep(shardDelay)
	}
	return w.to.Write(p)
}
