package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// link is the network between a coordinator and each shard. With one, a small machine can stand in for
// several whose time goes to waiting. The zero link is the loopback interface as it is.
type link struct {
	// Latency is added to each round trip.
	Latency time.Duration
	// Bandwidth is in megabytes a second, each way, for all of a shard's connections together.
	Bandwidth float64
	// meter, if set, counts what the shards send.
	meter *meter
}

func (k link) String() string {
	switch {
	case k.Latency == 0 && k.Bandwidth == 0:
		return ""
	case k.Bandwidth == 0:
		return fmt.Sprintf("simulated network: %v round trips to each shard", k.Latency)
	}
	return fmt.Sprintf("simulated network: %v round trips and %g MB/s to each shard", k.Latency, k.Bandwidth)
}

// startShard starts a PostgreSQL whose port leads through the link. Its own connection does not.
func (l *lab) startShard(ctx context.Context, settings map[string]string) (*peer, error) {
	shard, err := l.startPostgres(ctx, settings)
	if err != nil || l.link == (link{}) {
		return shard, err
	}
	port, stop, err := l.link.relay(ctx, shard.port)
	if err == nil {
		shard.port, l.undo, l.report.Network = port, append(l.undo, stop), l.link.String()
	}
	return shard, err
}

const packetBytes = 16 << 10

// relay listens on a new loopback port, and passes its connections on to another.
func (k link) relay(ctx context.Context, target int) (port int, stop func() error, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	limit := rate.Inf
	if k.Bandwidth > 0 {
		limit = rate.Limit(k.Bandwidth * megabyte)
	}
	up, down := rate.NewLimiter(limit, 4*packetBytes), rate.NewLimiter(limit, 4*packetBytes)
	var all sync.WaitGroup
	all.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", target))
			if err != nil {
				_ = near.Close() // which tells the coordinator
				continue
			}
			all.Go(func() { k.carry(ctx, near, far, up, io.Discard) })
			all.Go(func() { k.carry(ctx, far, near, down, k.meter.newTap()) })
		}
	})
	return listener.Addr().(*net.TCPAddr).Port, func() error {
		defer all.Wait()
		cancel()
		return listener.Close()
	}, nil
}

// carry copies one direction of a connection. Packets overlap in flight, as on a wire.
func (k link) carry(ctx context.Context, from, to net.Conn, limiter *rate.Limiter, tap io.Writer) {
	type packet struct {
		data []byte
		due  time.Time
	}
	hangUp := func() { _ = errors.Join(from.Close(), to.Close()) } // the other direction may have done so already
	defer context.AfterFunc(ctx, hangUp)()
	const window = 256
	inFlight := make(chan packet, window)
	go func() {
		defer close(inFlight)
		for buffer := make([]byte, packetBytes); ; {
			n, err := from.Read(buffer)
			if err != nil || limiter.WaitN(ctx, n) != nil {
				return
			}
			_, _ = tap.Write(buffer[:n]) // it cannot fail
			inFlight <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(k.Latency / 2)}
		}
	}()
	for p := range inFlight {
		time.Sleep(time.Until(p.due))
		if _, err := to.Write(p.data); err != nil {
			hangUp()
		}
	}
	hangUp()
}
