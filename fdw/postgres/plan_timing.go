package postgres

import (
	"sync/atomic"
	"time"
)

const (
	// quickQuery is the longest that a query may have taken, to count as quick next time. It allows for a distant server.
	quickQuery = 250 * time.Millisecond
	// promptShare is the most, as a fraction of a round trip, by which a prompt query's rows follow word of its snapshot.
	promptShare = 8
)

// timing is what a query's last runs on borrowed connections took. It is nil for a query of the wrapper's own.
type timing struct {
	quick atomic.Bool
	// prompt is set if most of its time is the network's. Word of its snapshot is then not worth a packet of its own.
	prompt atomic.Bool
	// roundTrip is how long that word last took.
	roundTrip atomic.Int64
}

func (t *timing) isQuick() bool  { return t == nil || t.quick.Load() }
func (t *timing) isPrompt() bool { return t != nil && t.prompt.Load() }

// began notes how long a run took to show that it has its snapshot, with or without being asked to say so at once.
func (t *timing) began(took time.Duration, urgent bool) {
	if t == nil {
		return
	} else if urgent {
		t.roundTrip.Store(int64(took))
	} else if usual := time.Duration(t.roundTrip.Load()); took > usual+2*usual/promptShare {
		t.prompt.Store(false)
	}
}

// ended notes how long a run held its connection. whole is set if it was urgent, and was read to its end.
func (t *timing) ended(held time.Duration, whole bool) {
	if t == nil {
		return
	}
	if quick := held < quickQuery; quick != t.quick.Load() {
		t.quick.Store(quick)
	}
	if usual := time.Duration(t.roundTrip.Load()); whole && held < usual+usual/promptShare {
		t.prompt.Store(true)
	}
}
