package engine

import (
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/exec/engine/internal/catalogtx"
	"github.com/tributarydb/tributary/exec/engine/internal/memory"
	"github.com/tributarydb/tributary/exec/engine/internal/snapshots"
	"github.com/tributarydb/tributary/exec/engine/internal/stats"
	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/move"
	"github.com/tributarydb/tributary/exec/internal/rebuild"
	"github.com/tributarydb/tributary/exec/internal/subscription"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	"github.com/tributarydb/tributary/exec/internal/write"
	"github.com/tributarydb/tributary/exec/notify"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/hba"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Superuser names the first role and the first database.
const Superuser = catalogs.Superuser

// versionShare is the most of max_server_memory that row versions take before they spill.
const versionShare = 4

// Config says how to open an engine.
type Config struct {
	// Given has those of Settings that override the settings files.
	Given      map[string]string
	Settings   *settings.Values
	FS         storage.FS // nil for the real file system
	Extensions Extensions
	// Password is the superuser's, if the data directory is new.
	Password string
	// AccessRules hold until the first reload.
	AccessRules hba.Rules
	// Home is nil unless the data directory is to be a cache of one.
	Home *Home
	// movingTo is a home that tables are to be kept on, though the catalog is not there yet.
	movingTo *command.Home
}

// Engine is an open database server, without its network.
type Engine struct {
	settings        *settings.Values
	txns            *txn.Manager
	store           *storage.Store
	workers         *operator.WorkerBudget
	extensions      Extensions
	coordinator     *txn.Coordinator
	statistics      stats.Cache
	counters        counters.Server
	statementCounts *counters.Statements
	shardLog        write.ShardLog
	shardChecks     shardChecks
	lateServers     snapshots.LateServers
	exports         snapshots.Exports
	systemRows      syscat.Cache
	notifications   notify.Hub
	memory          *memory.Gate
	indexing        indexing
	stopWatch       func()
	subscriptions   *subscription.Manager
	readers         move.Readers
	janitor         *move.Janitor
	started         int64
	reloaded        atomic.Int64

	// defaults are settings, as changed by reloads. The files are read and written under settingsMu.
	defaults    atomic.Pointer[settings.Values]
	accessRules atomic.Pointer[hba.Rules]
	given       map[string]string
	settingsMu  sync.Mutex

	committed catalogtx.Committed

	home        *Home
	homeAddress *command.Home
	rebuilding  rebuild.Work
	// adopts is set once the shards are being compared with an old map.
	adopts atomic.Bool

	mu       sync.Mutex
	sessions map[int32]*Session
	lastPID  int32
	ofClosed counts
	prepared map[string]*preparedTransaction
}

func newEngine(config Config) *Engine {
	values := config.Settings
	e := &Engine{
		settings: values, txns: txn.NewManager(), workers: operator.NewWorkerBudget(values.MaxParallelWorkers),
		extensions: config.Extensions, sessions: map[int32]*Session{}, prepared: map[string]*preparedTransaction{},
	}
	e.given, e.started = config.Given, datetime.FromTime(time.Now())
	e.statementCounts = counters.NewStatements(values.MaxTrackedStatements(), e.started)
	e.indexing.engine = e
	if e.home, e.homeAddress = config.Home, config.movingTo; e.home != nil {
		e.homeAddress = &e.home.address
	}
	e.defaults.Store(values)
	e.accessRules.Store(&config.AccessRules)
	return e
}

// Open opens the data directory, creating it if need be, and recovers from any crash.
func Open(config Config) (*Engine, error) {
	if config.Home != nil && config.Home.IsEmpty() {
		if err := moveIn(config); err != nil {
			return nil, err
		}
	}
	err := config.Extensions.addBuiltIn()
	if err == nil {
		config.Settings, err = config.Extensions.adopt(config.Settings)
	}
	if err != nil {
		return nil, err
	}
	e, values := newEngine(config), config.Settings
	options := storage.Options{
		Dir: values.DataDirectory, FS: config.FS, CacheBytes: values.SharedBuffers,
		PageRows: values.PageRows, VersionBytes: min(values.MaxTransactionMemory, values.MaxServerMemory/versionShare),
	}
	if e.home != nil {
		options.Home, options.HomeRecords, e.home.records = e.home, e.home.records, nil
	}
	if e.store, err = storage.Open(options, e.txns); err != nil {
		return nil, err
	}
	e.memory = memory.NewGate(values, e.store, e.memoryConsumers)
	shards := postgres.New(postgres.Config{
		Claimant: claimant{e},
		SelfAddress: func() (string, int) {
			if ip, _ := netip.ParseAddr(values.ListenAddresses); ip.IsUnspecified() {
				return "127.0.0.1", values.Port
			}
			return values.ListenAddresses, values.Port
		},
	})
	if err := register("foreign-data wrapper", &e.extensions.Wrappers, map[string]fdw.Wrapper{"postgres_fdw": shards}); err != nil {
		shards.Close()
		return nil, errors.Join(err, e.Close())
	}
	servers := shards.Servers(func() *catalog.Catalog { return e.committed.Load().Catalog })
	limits := txn.Limits{Prepared: values.MaxPreparedForeignTransactions, Resolvers: values.MaxForeignTransactionResolvers}
	if e.coordinator, err = e.txns.Coordinate(e.store.CommitLog(), servers, limits); err == nil {
		err = e.recover(config.Password)
	}
	if err == nil {
		err = e.followHome()
	}
	if err == nil {
		err = e.startRebuilding()
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.coordinator.Start()
	e.stopWatch = e.memory.Watch()
	e.janitor = move.NewJanitor()
	e.janitor.Start(e.settleMoves)
	e.subscriptions = subscription.NewManager(subscription.Host{
		Catalog: func() *catalog.Catalog { return e.committed.Load().Catalog }, Wrapper: shards, HasHome: e.home != nil, Connect: e.connectSubscriber,
	})
	e.subscriptions.Start()
	return e, nil
}

func (e *Engine) recover(password string) error {
	if err := e.committed.Open(e.store, e.statistics.Forget); err != nil {
		return err
	}
	live := map[storage.ID]bool{}
	for object := range e.committed.Load().Catalog.All() {
		live[catalogtx.StorageOf(object)] = true
	}
	if err := e.recoverPrepared(live); err != nil {
		return err
	}
	if err := e.store.Start(func(id storage.ID) bool { return live[id] }); err != nil {
		return err
	}
	e.resumeSweeps()
	s := e.newSession(nil)
	return s.guard("", func() error {
		s.begin()
		if len(catalog.Referrers[*catalog.Database](e.committed.Load().Catalog, 0)) > 0 {
			ddl.BindStoredBodies(s)
			return s.commit()
		}
		if password != "" {
			s.putFirstPassword(password)
		}
		if err := ddl.CreateDatabase(s, Superuser); err != nil {
			return err
		}
		return s.commit()
	})
}

// Close closes the data directory. Every Session must have been closed.
func (e *Engine) Close() error {
	if e.stopWatch != nil {
		e.subscriptions.Stop()
		e.janitor.Stop()
		e.stopWatch()
	}
	if e.rebuilding.Stop(); e.coordinator != nil {
		e.coordinator.Stop()
	}
	for _, wrapper := range e.extensions.Wrappers {
		wrapper.Close()
	}
	return e.store.Close()
}

// Stats describes the memory that storage holds.
func (e *Engine) Stats() storage.Stats { return e.store.Stats() }

func (e *Engine) session(pid int32) *Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sessions[pid]
}
