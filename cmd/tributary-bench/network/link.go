// Package network relays connections on loopback, to slow them down as a real network would, or to count what they carry.
package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const megabyte = 1 << 20

// Link is the network between a coordinator and each shard. With one, a small machine can stand in for
// several whose time goes to waiting. The zero link is the loopback interface as it is.
type Link struct {
	// Latency is added to each round trip.
	Latency time.Duration
	// Bandwidth is in megabytes a second, each way, for all of a shard's connections together.
	Bandwidth float64
	// Jitter is the mean of a further delay to each round trip, which is exponentially distributed.
	Jitter time.Duration
	// Stall is how long all of a shard's connections now and then stand still. StallEvery is the mean time between stalls.
	Stall      time.Duration
	StallEvery time.Duration `toml:"stall_every"`
	// meter, if set, counts what the shards send.
	Meter *Meter
}

func (k Link) String() string {
	if k.Describe() == "" {
		return ""
	}
	return "simulated network: " + k.Describe() + " to each shard"
}

// Describe lists what the link adds, and is empty if that is nothing.
func (k Link) Describe() string {
	var parts []string
	add := func(present bool, format string, args ...any) {
		if present {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(k.Latency > 0, "%v round trips", k.Latency)
	add(k.Bandwidth > 0, "%g MB/s", k.Bandwidth)
	add(k.Jitter > 0, "%v jitter", k.Jitter)
	add(k.Stall > 0, "%v stalls every %v", k.Stall, k.StallEvery)
	return strings.Join(parts, ", ")
}

// Check refuses figures that no network could have.
func (k Link) Check() error {
	if min(k.Latency, k.Jitter, k.Stall, k.StallEvery) < 0 || !(k.Bandwidth >= 0) {
		return errors.New("a link's times and bandwidth cannot be negative")
	} else if (k.Stall > 0) != (k.StallEvery > 0) {
		return errors.New("stall and stall_every go together")
	}
	return nil
}

// delays draws those of one shard's packets.
type delays struct {
	Link
	mu sync.Mutex
	// jitter and stalls are apart, so that the seed alone decides when the stalls come.
	jitter, stalls *rand.Rand
	// stallEnds is the end of the stall that is under way, or of the next.
	stallEnds time.Time
}

func newDelays(k Link, seed uint64, now time.Time) *delays {
	return &delays{Link: k, jitter: rand.New(rand.NewPCG(seed, 1)), stalls: rand.New(rand.NewPCG(seed, 2)), stallEnds: now}
}

// due returns when a packet that is sent now arrives.
func (d *delays) due(now time.Time) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	for d.Stall > 0 && !d.stallEnds.After(now) {
		d.stallEnds = d.stallEnds.Add(time.Duration(d.stalls.ExpFloat64()*float64(d.StallEvery)) + d.Stall)
	}
	if d.Stall > 0 && d.stallEnds.Sub(now) < d.Stall {
		now = d.stallEnds
	}
	return now.Add((d.Latency + time.Duration(d.jitter.ExpFloat64()*float64(d.Jitter))) / 2)
}

const packetBytes = 16 << 10

// Relay listens on a new loopback port, and passes its connections on to another.
func (k Link) Relay(ctx context.Context, target int) (port int, stop func() error, err error) {
	return k.RelayTo(ctx, fmt.Sprint("127.0.0.1:", target), 0)
}

// RelayTo is relay for any address. The seed decides the jitter and the stalls.
func (k Link) RelayTo(ctx context.Context, target string, seed uint64) (port int, stop func() error, err error) {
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
	d := newDelays(k, seed, time.Now())
	var all sync.WaitGroup
	all.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", target)
			if err != nil {
				_ = near.Close() // which tells the coordinator
				continue
			}
			all.Go(func() { d.carry(ctx, near, far, up, io.Discard) })
			all.Go(func() { d.carry(ctx, far, near, down, k.Meter.newTap()) })
		}
	})
	return listener.Addr().(*net.TCPAddr).Port, func() error {
		defer all.Wait()
		cancel()
		return listener.Close()
	}, nil
}

// carry copies one direction of a connection. Packets overlap in flight, as on a wire.
func (d *delays) carry(ctx context.Context, from, to net.Conn, limiter *rate.Limiter, tap io.Writer) {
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
			inFlight <- packet{append([]byte(nil), buffer[:n]...), d.due(time.Now())}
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
