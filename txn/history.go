package txn

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/threshold"
)

// maxSpans bounds the history. Each start of the server takes one, and so does each two-phase commit that aborts.
var maxSpans = threshold.Of(100000, 4)

// Span says that the commits of a run with the numbers from First to Last all committed.
type Span struct {
	Run         string
	First, Last uint64
}

// history has the outcomes of the commits whose decisions have been deleted.
//
// "No decision means abort" does not survive a failover. A standby that got the PREPARE but not the COMMIT PREPARED
// has the transaction prepared again once it is promoted, though its primary answered and the decision is gone.
// So commits are numbered, and deleting a decision adds its number to a span, in the same write. That needs no sync:
// a crash keeps either the decision or the span. A run starts with the span of number 0, which no commit has.
// A number past a run's first span that has neither has therefore aborted. Of an earlier one nothing is known.
type history struct {
	cluster string
	// spans are in order of age.
	spans []datedSpan
	// ancestors are the clusters that this one is a backup of.
	ancestors []string
}

type datedSpan struct {
	Span
	ordinal uint64
}

// commitID is a global id, taken apart. It is spelled tributary_<cluster>_<ordinal>_<nonce>_<number>.
type commitID struct {
	// run is all that comes before the number. Its nonce tells it from a run of a copy of the data directory.
	run, cluster string
	// ordinal counts the cluster's runs. It is 0 in the ids of format 1, which have none and left no history.
	ordinal, number uint64
}

func parseCommitID(text string) (id commitID, ok bool) {
	fields := strings.Split(text, "_")
	if len(fields) < 4 || len(fields) > 5 || fields[0] != "tributary" {
		return id, false
	}
	last := fields[len(fields)-1]
	id.run, id.cluster = text[:len(text)-len(last)-1], fields[1]
	var err error
	if id.number, err = strconv.ParseUint(last, 10, 64); err == nil && len(fields) == 5 {
		id.ordinal, err = strconv.ParseUint(fields[2], 10, 64)
	}
	return id, err == nil
}

func compareSpans(a, b datedSpan) int {
	return cmp.Or(cmp.Compare(a.ordinal, b.ordinal), cmp.Compare(a.Run, b.Run), cmp.Compare(a.First, b.First))
}

func newHistory(cluster string, spans []Span) history {
	h := history{cluster: cluster}
	for _, span := range spans {
		id, _ := parseCommitID(span.Run + "_0")
		h.spans = append(h.spans, datedSpan{span, id.ordinal})
		if id.cluster != cluster && !slices.Contains(h.ancestors, id.cluster) {
			h.ancestors = append(h.ancestors, id.cluster)
		}
	}
	slices.SortFunc(h.spans, compareSpans)
	return h
}

// Amendment is a change to the stored spans, each of which is known by its Run and First. Removals come last.
type Amendment struct{ Put, Remove []Span }

// startRun returns the name of a new run.
func (h *history) startRun() (string, Amendment) {
	ordinal := uint64(1)
	if len(h.spans) > 0 {
		ordinal += h.spans[len(h.spans)-1].ordinal
	}
	span := Span{Run: fmt.Sprintf("tributary_%s_%d_%s", h.cluster, ordinal, rand.Text()[:13])}
	h.spans = append(h.spans, datedSpan{span, ordinal})
	return span.Run, Amendment{Put: []Span{span}, Remove: h.trim()}
}

func (h *history) trim() (removed []Span) {
	for ; len(h.spans) > maxSpans; h.spans = h.spans[1:] {
		removed = append(removed, h.spans[0].Span)
	}
	return removed
}

// locate returns how many spans start at or before a commit, and the last of them if it is of the same run.
func (h *history) locate(id commitID) (i int, before *datedSpan) {
	i, found := slices.BinarySearchFunc(h.spans, datedSpan{Span{Run: id.run, First: id.number}, id.ordinal}, compareSpans)
	if found {
		i++
	}
	if i > 0 && h.spans[i-1].Run == id.run {
		before = &h.spans[i-1]
	}
	return i, before
}

// complete reports whether all the commits of an id's run were recorded here. A backup has only those up to its moment.
func (h *history) complete(id commitID) bool { return id.cluster == h.cluster && id.ordinal > 0 }

// add records that a commit has committed.
func (h *history) add(text string) (a Amendment) {
	id, ok := parseCommitID(text)
	i, before := h.locate(id)
	switch {
	case !ok || before != nil && id.number <= before.Last:
		return a
	case before == nil && h.complete(id): // the later numbers that have been trimmed away would pass for aborted
		return a
	case before != nil && before.Last+1 == id.number:
		i--
	default:
		h.spans = slices.Insert(h.spans, i, datedSpan{Span{Run: id.run, First: id.number}, id.ordinal})
	}
	h.spans[i].Last = id.number
	if next := i + 1; next < len(h.spans) && h.spans[next].Run == id.run && h.spans[next].First == id.number+1 {
		h.spans[i].Last, a.Remove = h.spans[next].Last, []Span{h.spans[next].Span}
		h.spans = slices.Delete(h.spans, next, next+1)
	}
	a.Put = []Span{h.spans[i].Span}
	a.Remove = append(a.Remove, h.trim()...)
	return a
}

// outcome is what is known of a transaction that is found prepared.
type outcome uint8

const (
	// notOurs is for another cluster's transaction, and for one that is being seen to.
	notOurs outcome = iota
	committed
	aborted
	// abortedUnlessPromoted is for an id of format 1. Its decision was deleted only once the server had committed it.
	abortedUnlessPromoted
	unknown
)

// outcome is for a commit that is neither under way nor has a decision.
func (h *history) outcome(text string) outcome {
	id, ok := parseCommitID(text)
	if !ok || id.cluster != h.cluster && !slices.Contains(h.ancestors, id.cluster) {
		return notOurs
	}
	switch _, before := h.locate(id); {
	case before != nil && id.number <= before.Last:
		return committed
	case before != nil && h.complete(id):
		return aborted
	case id.cluster == h.cluster && id.ordinal == 0:
		return abortedUnlessPromoted
	}
	return unknown
}

// Run names this start of the coordinator. No other has the same name, not even one of a copy of its data.
func (c *Coordinator) Run() string { return c.run }

// Succeeds reports whether a run is an earlier one of this coordinator, whose work it therefore knows.
func (c *Coordinator) Succeeds(run string) bool {
	id, ok := parseCommitID(run + "_0")
	c.mu.Lock()
	defer c.mu.Unlock()
	_, span := c.history.locate(id)
	return ok && run != c.run && c.history.complete(id) && (span != nil || id.ordinal < c.history.spans[0].ordinal)
}
