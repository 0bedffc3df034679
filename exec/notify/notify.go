// Package notify carries notifications from the sessions that commit them to those that listen. It is not offered as API.
//   - Publishing never waits for a client: each listener has a queue, which a goroutine empties while its session is idle.
//   - Nothing is dropped. While a listener's queue is full, its channels refuse new notifications.
package notify

import (
	"slices"
	"sync"

	"github.com/tributarydb/tributary/sql/types"
)

// QueueBytes bounds what waits for one listener, and what one transaction sends.
const QueueBytes = 64 << 20

// Channel is a name within a database.
type Channel struct {
	Database types.OID
	Name     string
}

// Message is one notification.
type Message struct {
	Channel
	Sender  int32
	Payload string
}

// Size is about the memory that a message takes.
func (m Message) Size() int {
	const overhead = 64
	return overhead + len(m.Name) + len(m.Payload)
}

// Hub joins the sessions of a server. Its zero value is ready.
type Hub struct {
	mu        sync.Mutex
	listeners map[Channel][]*Listener
}

// Listener is one session's end. Its methods are for that session's goroutine.
type Listener struct {
	hub      *Hub
	send     func([]Message)
	channels []Channel
	// sending keeps the batches in order.
	sending sync.Mutex

	// These are guarded by the hub's mutex.
	queue         []Message
	bytes         int
	idle, pushing bool
}

// NewListener returns a listener with no channels. send may be called on any goroutine, one call at a time.
func (h *Hub) NewListener(send func([]Message)) *Listener { return &Listener{hub: h, send: send} }

// Full reports whether a channel has a listener that has fallen too far behind.
func (h *Hub) Full(channel Channel) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(h.listeners[channel], func(l *Listener) bool { return l.bytes >= QueueBytes })
}

// Publish queues the messages of one transaction.
func (h *Hub) Publish(messages []Message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range messages {
		for _, l := range h.listeners[m.Channel] {
			l.queue, l.bytes = append(l.queue, m), l.bytes+m.Size()
			if l.idle && !l.pushing {
				l.pushing = true
				go l.deliver(true)
			}
		}
	}
}

// deliver sends what is queued, for as long as the session is idle.
func (l *Listener) deliver(pushing bool) {
	l.sending.Lock()
	defer l.sending.Unlock()
	for {
		var batch []Message
		l.hub.mu.Lock()
		if l.idle {
			batch, l.queue, l.bytes = l.queue, nil, 0
		}
		if batch == nil && pushing {
			l.pushing = false
		}
		l.hub.mu.Unlock()
		if batch == nil {
			return
		}
		l.send(batch)
		if !pushing {
			return
		}
	}
}

// SetIdle says whether the session is between transactions. If so, what has waited is sent first.
func (l *Listener) SetIdle(idle bool) {
	l.hub.mu.Lock()
	l.idle = idle
	l.hub.mu.Unlock()
	if idle {
		l.deliver(false)
	}
}

// Channels lists those that are listened to. The caller must not change the list.
func (l *Listener) Channels() []Channel { return l.channels }

// Listen adds a channel.
func (l *Listener) Listen(channel Channel) {
	if slices.Contains(l.channels, channel) {
		return
	}
	h := l.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listeners == nil {
		h.listeners = map[Channel][]*Listener{}
	}
	l.channels = append(l.channels, channel)
	h.listeners[channel] = append(h.listeners[channel], l)
}

// Unlisten removes the channel of a name, or all if that is empty.
func (l *Listener) Unlisten(name string) {
	h := l.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	l.queue = slices.DeleteFunc(l.queue, func(m Message) bool { return name == "" || m.Name == name })
	l.channels = slices.DeleteFunc(l.channels, func(channel Channel) bool {
		if name != "" && channel.Name != name {
			return false
		}
		h.listeners[channel] = slices.DeleteFunc(h.listeners[channel], func(other *Listener) bool { return other == l })
		if len(h.listeners[channel]) == 0 {
			delete(h.listeners, channel)
		}
		return true
	})
}
