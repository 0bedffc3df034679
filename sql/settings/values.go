// Package settings holds the run-time parameters of SET and SHOW.
// Adding one is a field in Values and a row in the table of definitions.
// It is not offered as API.
package settings

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// Values holds every setting. It is immutable once shared; until then, a copy's fields may be assigned.
// Sizes are in bytes, and a timeout of 0 is none.
type Values struct {
	// declared has the settings that the program has added.
	declared []*Definition

	Format          types.Format
	SearchPath      []string
	ApplicationName string
	// TextSearchConfig is looked up when it is used.
	TextSearchConfig string
	Identity
	ClientMinMessages   MessageLevel
	CheckFunctionBodies bool
	replicationRole     uint8

	// These belong to pg_stat_statements. Like any extension's, they are zero until they are set.
	TrackStatements      Tracking
	UntrackedUtility     bool
	maxTrackedStatements int

	StatementTimeout, LockTimeout, IdleInTransactionTimeout, DeadlockTimeout time.Duration

	DefaultIsolation, Isolation   Isolation
	DefaultReadOnly, ReadOnly     bool
	DefaultDeferrable, Deferrable bool
	RowSecurity                   bool
	SynchronousCommit             bool

	ForeignTwophaseCommit                                          TwophaseCommit
	ForeignCommitWait, ForeignCommitParallel                       bool
	MaxForeignConnectionsPerServer, DefaultShardCount              int
	DistributeNewTables                                            bool
	MaxPreparedForeignTransactions, MaxForeignTransactionResolvers int

	WorkMem, MaintenanceWorkMem int64
	TempFileLimit               int64
	// LogMinDuration is negative if nothing is logged.
	LogMinDuration              time.Duration
	HashMemMultiplier           float64
	MaxParallelWorkersPerGather int
	MinParallelTableScanSize    int64
	SynchronizeSeqscans         bool
	BatchSize                   int

	EnableSeqscan, EnableIndexscan                        bool
	EnableHashjoin, EnableMergejoin, EnableNestloop       bool
	EnableSort, EnableHashagg                             bool
	EnableAsyncAppend, EnablePartitionPruning             bool
	EnablePartitionwiseAggregate, EnablePartitionwiseJoin bool
	AppendMode                                            AppendMode
	FetchSize, PrefetchDepth                              int
	PageAllocator                                         string
	AppendPolicy, Estimator, JoinOrder                    string
	DeferForeignSnapshots                                 bool
	PageAllocatorChunk                                    int
	EnableAsyncMergeAppend                                bool
	DisabledRules                                         []string

	Port                                       int
	ListenAddresses                            string
	SocketDirectories, SSLCertFile, SSLKeyFile string
	SSL                                        bool
	DataDirectory                              string
	MaxConnections                             int
	SuperuserReservedConnections               int
	MaxParallelWorkers                         int
	MaxPreparedTransactions                    int
	SharedBuffers                              int64
	PageRows                                   int
	hugePages                                  uint8
	MaxMessageSize                             int64
	MaxTransactionMemory                       int64
	MaxStatementMemory                         int64
	MaxServerMemory                            int64

	// texts holds, by lower-case name, what SHOW gives where no field tells. Copies share it.
	texts map[string]string
}

// Identity is who a session is. The engine sets it, having checked that it may.
type Identity struct {
	// Role is the one that SET ROLE has taken, or 0.
	SessionUser, Role              types.OID
	SessionAuthorization, RoleName string
	Superuser                      bool
}

// HashMem is the memory that a hash table may take before it spills.
func (v *Values) HashMem() int64 { return int64(float64(v.WorkMem) * v.HashMemMultiplier) }

// Builtin is the value of append_policy, estimator and join_order that names no extension.
const Builtin = "builtin"

// AppendMode is how an Append runs its foreign inputs.
type AppendMode uint8

// The modes. In the last two, the workers of a Gather may share the rows.
const (
	// AppendSync reads one after another.
	AppendSync AppendMode = iota
	// AppendAsync reads all at once, for one consumer.
	AppendAsync
	// AppendByWorkers reads as many at once as there are parallel workers to be had.
	AppendByWorkers
	// AppendUnderGather reads all at once, for workers.
	AppendUnderGather
	// AppendAuto reads all at once, for workers if there are rows enough.
	AppendAuto
)

// TwophaseCommit is whether a transaction that wrote on several servers commits atomically.
type TwophaseCommit uint8

// The choices.
const (
	TwophaseDisabled TwophaseCommit = iota
	TwophaseRequired
)

// Isolation is a transaction isolation level.
type Isolation uint8

// The levels, from weakest to strongest.
const (
	ReadUncommitted Isolation = iota
	ReadCommitted
	RepeatableRead
	Serializable
)

var isolationNames = []string{"read uncommitted", "read committed", "repeatable read", "serializable"}

func (i Isolation) String() string { return isolationNames[i] }

// MessageLevel is the least severity that a client is sent.
type MessageLevel uint8

var messageLevels = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"}

// Wants reports whether the client is sent messages of a severity. INFO and errors always are.
func (v *Values) Wants(severity pgerr.Severity) bool {
	name := strings.ToLower(string(severity))
	if name == "debug" {
		name = "debug1"
	}
	level := slices.Index(messageLevels, name)
	return level < 0 || level >= int(v.ClientMinMessages)
}

// Phase says when a setting is being changed.
type Phase uint8

// The phases. A client's start-up parameters are InSession.
const (
	AtStart Phase = iota
	InSession
	// Authorized is InSession, for a change whose right has been checked.
	Authorized
)

// Defaults returns the built-in values, which are shared.
func Defaults() *Values { return defaults() }

var defaults = sync.OnceValue(func() *Values {
	v := &Values{}
	for _, d := range definitions {
		if err := d.set(d, v, d.Default); err != nil {
			panic(err)
		}
	}
	return v
})

// Set returns a copy of v with one setting changed.
func (v *Values) Set(name, text string, when Phase) (*Values, error) {
	changed := *v
	d, ok := v.Lookup(name)
	switch {
	case strings.EqualFold(name, "plpgsql.extra_errors") && text != "" && !strings.EqualFold(text, "none"):
		return nil, pgerr.Unsupported("plpgsql.extra_errors")
	case !ok && customName.MatchString(name):
		changed.setText(name, text)
		return &changed, nil
	case !ok && strings.Contains(name, "."):
		return nil, pgerr.New(pgerr.InvalidName, `invalid configuration parameter name "%s"`, name).
			WithDetail("Custom parameter names must be two or more simple identifiers separated by dots.")
	case !ok:
		return nil, ErrUnknown(name)
	case d.Privileged && when == InSession && !v.Superuser:
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, d.Name)
	case d.Scope == ReadOnly:
		return nil, pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, d.Name)
	case d.Scope == FixedAtStart && when != AtStart:
		return nil, pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed without restarting the server`, d.Name)
	}
	if err := d.set(d, &changed, text); err != nil {
		return nil, err
	}
	return &changed, nil
}

// Reset returns a copy of v with one setting as it is in from. A custom setting that from lacks becomes empty.
func (v *Values) Reset(name string, from *Values) (*Values, error) {
	text := from.texts[strings.ToLower(name)]
	if d, ok := v.Lookup(name); ok {
		text = d.show(d, from)
		if current := d.show(d, v); current == text && (d.Scope == PerSession || d.Name == "session_authorization") {
			return v, nil
		}
	}
	return v.Set(name, text, Authorized)
}

// Show returns a setting's value as text.
func (v *Values) Show(name string) (string, error) {
	if d, ok := v.Lookup(name); ok {
		return d.show(d, v), nil
	}
	if text, ok := v.texts[strings.ToLower(name)]; ok {
		return text, nil
	}
	return "", ErrUnknown(name)
}

func (v *Values) setText(name, text string) {
	texts := make(map[string]string, len(v.texts)+1)
	maps.Copy(texts, v.texts)
	texts[strings.ToLower(name)] = text
	v.texts = texts
}

const identifier = `[A-Za-z_[:^ascii:]][\w$[:^ascii:]]*`

var customName = regexp.MustCompile(`^` + identifier + `(\.` + identifier + `)+$`)

// ErrUnknown refuses the name of no setting.
func ErrUnknown(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

// Replica reports whether session_replication_role is replica.
func (v *Values) Replica() bool { return v.replicationRole == 1 }

// HugePages reports whether huge_pages is on or try.
func (v *Values) HugePages() bool { return v.hugePages != 0 }
