package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// indexing implements operator.Indexing.
//
// Writers, readers, sweeps and checks must all find the same key for a row, and storage asks for it while it holds latches.
// So a user's function in an index does not run in its caller's session. It borrows one that has no client, has the
// settings that the index was made under and the role of the table's owner, and can use no table.
type indexing struct {
	engine *Engine
	idle   sync.Pool // of *keyWorker
}

var errTableInKey = pgerr.Unsupported("using a table in a function that an index calls")

// Committed implements operator.Indexing.
func (x *indexing) Committed() plan.Relations { return x.engine.committed.Load() }

// KeySession implements operator.Indexing.
func (x *indexing) KeySession(index *plan.Index, caller builtin.Session) builtin.Session {
	return &keySession{Detached: eval.Detached{Catalog: index.Catalog}, indexing: x, index: index, caller: caller}
}

// keySession is what the expressions of one index are computed in.
type keySession struct {
	eval.Detached
	indexing *indexing
	index    *plan.Index
	caller   builtin.Session
	// settings spells those of the index, once it has made a call.
	settings string
	result   []byte
}

// backgroundPatience bounds a call that no one could cancel.
const backgroundPatience = 5 * time.Second

// CallRoutine implements builtin.Caller.
func (k *keySession) CallRoutine(oid types.OID, site *builtin.Site, args []vector.Value) (result vector.Value, err error) {
	var ctx context.Context
	if k.caller != nil {
		ctx = k.caller.Context()
	} else {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(context.Background(), backgroundPatience, errStatementTimeout)
		defer cancel()
	}
	w, _ := k.indexing.idle.Get().(*keyWorker)
	if w == nil {
		w = newKeyWorker(k.indexing.engine)
	}
	if err := w.enter(ctx, k, oid); err != nil {
		return vector.Null, err
	}
	defer w.leave()
	result, err = w.invoke(oid, routine.Shape{Args: site.Args, Returns: site.Result}, routine.Call{Args: args}, false)
	if result.Bytes != nil { // the worker's next call, for anyone, overwrites them
		k.result = append(k.result[:0], result.Bytes...)
		result.Bytes = k.result
	}
	return result, err
}

// keyWorker is a session that makes one call at a time for any index, and keeps the compiled functions between them.
type keyWorker struct {
	*Session
	version *binder.Relations
	// configurations keep their generations, so that calls for two indexes in turn do not make each other's plans stale.
	configurations map[keyEnvironment]configuration
}

type keyEnvironment struct{ settings, schema string }

func newKeyWorker(e *Engine) *keyWorker {
	w := &keyWorker{Session: e.newSession(nil), configurations: map[keyEnvironment]configuration{}}
	w.relations = func() *binder.Relations { return w.version }
	w.plans.NoTables = errTableInKey
	return w
}

// enter begins the transaction for one call.
func (w *keyWorker) enter(ctx context.Context, k *keySession, function types.OID) (err error) {
	c := k.index.Catalog
	if w.version == nil || w.version.Catalog != c {
		w.version = binder.NewRelations(c)
	}
	if k.settings == "" {
		k.settings = fmt.Sprintf("%q", k.index.Settings)
	}
	table := catalog.Get[*catalog.Table](c, k.index.Table)
	environment := keyEnvironment{k.settings, c.Object(c.Object(function).Head().Scope).Head().Name}
	config, known := w.configurations[environment]
	if !known {
		if config, err = w.configurationOf(k.index.Settings, environment.schema); err != nil {
			return err
		}
		w.configurations[environment] = config
	}
	w.database = catalog.Get[*catalog.Database](c, c.Object(table.Scope).Head().Scope)
	w.definer, w.ctx = c.OwnerOf(table), ctx
	w.sharedCtx.Store(&ctx)
	w.adopt(config)
	w.begin()
	return nil
}

// configurationOf looks for names in the function's own schema first, as is done for one that is inlined.
func (w *keyWorker) configurationOf(recorded catalog.Options, schema string) (_ configuration, err error) {
	values := new(*settings.Defaults())
	for _, setting := range recorded {
		if values, err = values.Set(setting.Name, setting.Value, settings.InSession); err != nil {
			return configuration{}, err
		}
	}
	values.SearchPath = slices.Concat([]string{schema}, values.SearchPath, []string{"public"})
	values.ReadOnly, values.DefaultReadOnly = true, true
	w.generations += 2
	return configuration{values, values, w.generations, w.generations}, nil
}

// leave lets go of whatever the call has taken.
func (w *keyWorker) leave() {
	w.rollback()
	w.advisory.ReleaseAll()
	w.memory.EndStep()
	w.engine.indexing.idle.Put(w)
}
