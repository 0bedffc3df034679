package join

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/keyed"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
)

// methodBuild is the right side of a methodJoin. Workers share it once it is prepared.
type methodBuild struct {
	node  *plan.Join
	right *methodInput
	table operator.JoinTable
	// filters has one for each key. The words of those that scans use are kept until all are known,
	// so that a filter can be exact, unless they outgrow room.
	filters []keyed.Filter
	words   [][]int64
	held    operator.Holding
	room    int64
	hashed  bool
}

func newMethodBuild(b operator.Builder, n *plan.Join) *methodBuild {
	m := &methodBuild{
		node: n, right: newMethodInput(rightBuilder(b, n), n, n.Right, n.RightKeys),
		filters: make([]keyed.Filter, len(n.RightKeys)), held: b.Holding(), room: b.Run.HashMem() / 4,
	}
	if len(n.Filters) > 0 {
		m.right.note = m.noteKeys
	}
	return m
}

func (m *methodBuild) Prepare(ctx context.Context) error {
	m.words, m.hashed = make([][]int64, len(m.filters)), false
	defer m.right.input.Close()
	err := m.right.open(ctx)
	if err == nil {
		err = m.right.readBy(func() (err error) {
			m.table, err = m.node.Provider.(operator.JoinMethod)(m.right)
			return err
		})
	}
	if err != nil {
		return err
	}
	for _, f := range m.node.Filters {
		if m.filters[f.Key].Ready = true; !m.hashed {
			m.filters[f.Key].FillForScans(m.words[f.Key])
		}
	}
	m.words = nil
	m.held.Release()
	return nil
}

func (m *methodBuild) noteKeys(keys []*vector.Vector, rows []int32) error {
	size := m.held.Size + int64(8*len(rows)*len(m.node.Filters))
	overflows := !m.hashed && m.held.Outgrows(size, m.room)
	m.hashed = m.hashed || overflows
	for _, f := range m.node.Filters {
		filter, key, kept := &m.filters[f.Key], keys[f.Key], &m.words[f.Key]
		if overflows {
			filter.StartHashed(int(min(m.room, 1<<30)))
			for some := range slices.Chunk(*kept, vector.MaxRows) {
				filter.Add(some, vector.All(len(some)))
			}
			*kept = nil
		}
		if m.hashed {
			filter.Add(key.Words, rows)
			continue
		}
		for _, i := range rows {
			if !key.IsNull(i) {
				*kept = append(*kept, key.Words[i])
			}
		}
	}
	if m.hashed {
		size = 0
	}
	return m.held.Set(size)
}

func (m *methodBuild) Release() {
	m.right.close()
	m.held.Release()
	clear(m.filters)
	m.table, m.words = nil, nil
}

// methodInput implements operator.JoinInput.
type methodInput struct {
	method    string
	input     operator.Operator
	resources *operator.Resources
	kinds     []vector.Kind
	keys      *eval.List
	hasher    *keyed.Probe
	// note, if not nil, is shown the keys of every row.
	note func(keys []*vector.Vector, rows []int32) error

	hashes *vector.Vector
	out    vector.Batch
	rows   int64
	ended  bool
	// failure outlasts a method that drops it.
	failure error
}

func newMethodInput(b operator.Builder, n *plan.Join, side plan.Node, keys []*expr.Expr) *methodInput {
	return &methodInput{
		method: n.ProviderName, input: b.Build(side), resources: b.Resources(n, b.Run.HashMem()),
		kinds: append(expr.Kinds(side.Columns()), vector.Int), hashes: vector.New(vector.Int),
		keys: b.Over(side.Columns()).CompileList(keys), hasher: keyed.NewProbe(expr.Types(keys)),
	}
}

func (in *methodInput) open(ctx context.Context) error {
	in.rows, in.ended, in.failure = 0, false, nil
	return in.input.Open(ctx)
}

func (in *methodInput) close() {
	in.input.Close()
	in.resources.Release()
}

// readBy calls the part of a method that must read all the rows.
func (in *methodInput) readBy(read func() error) error {
	err := pgerr.Contain(read)
	if errors.Is(err, io.EOF) {
		return pgerr.Internal(`join method "%s" returned io.EOF as an error`, in.method)
	} else if err = cmp.Or(in.failure, err); err == nil && !in.ended {
		return pgerr.Internal(`join method "%s" did not read its input to the end`, in.method)
	}
	return err
}

func (in *methodInput) Next() (*vector.Batch, error) {
	if in.ended || in.failure != nil {
		return nil, cmp.Or(in.failure, io.EOF)
	}
	b, err := in.input.Next()
	if in.ended = errors.Is(err, io.EOF); in.ended {
		return nil, err
	} else if err == nil {
		err = in.addHashes(b)
	}
	if in.failure = err; err != nil {
		return nil, err
	}
	in.rows += int64(b.Len())
	return &in.out, nil
}

// addHashes makes the batch that the method gets.
func (in *methodInput) addHashes(b *vector.Batch) error {
	keys, err := in.Keys(b)
	if err == nil && in.note != nil {
		err = in.note(keys, b.Rows)
	}
	if err != nil {
		return err
	}
	hashes := in.hasher.Hash(keys, b.Rows)
	in.hashes.Reset(len(hashes))
	for _, i := range b.Rows {
		in.hashes.Words[i] = int64(hashes[i])
	}
	in.out.Cols, in.out.Rows = append(append(in.out.Cols[:0], b.Cols...), in.hashes), b.Rows
	return nil
}

func (in *methodInput) Resources() *operator.Resources { return in.resources }

func (in *methodInput) NewBatch() *vector.Batch { return vector.NewBatch(in.kinds) }

func (in *methodInput) Keys(b *vector.Batch) ([]*vector.Vector, error) {
	return in.keys.Eval(b.Cols, b.Rows)
}
