package memory

import "cmp"

// candidate is a session that might be made to give up its memory.
type candidate struct {
	consumer *Consumer
	// weight is what it is known to hold.
	weight int64
	Activity
}

// chooseVictim returns the session that holds the most. Failing that, it is the statement that has run
// the longest, and one that only waits comes last. The candidate has no consumer if ending none could help.
func (g *Gate) chooseVictim() (victim candidate) {
	consumers := g.consumers()
	candidates, known := make([]candidate, len(consumers)), int64(0)
	for i, c := range consumers {
		candidates[i] = candidate{c, c.weight(), c.session.Activity()}
		known += candidates[i].weight
	}
	for _, v := range candidates {
		// A modest holder is not to blame, unless such holders together are.
		if limit := g.settings.MaxServerMemory; v.weight < limit/8 && known < limit/2 {
			v.weight = 0
		}
		if (v.weight > 0 || v.State >= Waiting) &&
			cmp.Or(cmp.Compare(v.weight, victim.weight), cmp.Compare(v.State, victim.State), cmp.Compare(victim.Since, v.Since)) > 0 {
			victim = v
		}
	}
	return victim
}

// evict ends the statement. It ends the connection if that is the only way to have the memory back:
// an idle session's cursors have no statement, and one that waits for its client heeds nothing else.
func (v candidate) evict() {
	session := v.consumer.session
	reason := errOutOfMemory.WithDetail("The server's heap has reached max_server_memory, and this session held the most.")
	if v.weight == 0 {
		reason = errOutOfMemory.WithDetail("The server's heap has passed max_server_memory, and this statement had run the longest.")
	}
	if v.State <= Stopping && session.AwaitsClient() {
		session.Hangup(reason)
	} else {
		session.Stop(reason)
	}
}
