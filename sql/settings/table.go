package settings

import (
	"math"
	"strconv"
	"time"

	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
)

func sessionSettings() []Definition {
	return []Definition{
		{Name: "TimeZone", Default: "UTC", Reported: true, Description: "The zone in which timestamps are read and shown.",
			binding: timeZone.in(func(v *Values) **datetime.Zone { return &v.Format.Time.Zone })},
		{Name: "DateStyle", Default: "ISO, MDY", Reported: true, List: true, Description: "How dates are shown, and the order of ambiguous fields.",
			binding: dateStyle},
		{Name: "IntervalStyle", Default: "postgres", Reported: true, Description: "How intervals are shown.",
			binding: enum[datetime.IntervalStyle]("postgres", "postgres_verbose", "sql_standard", "iso_8601").
				in(func(v *Values) *datetime.IntervalStyle { return &v.Format.Time.IntervalStyle })},
		{Name: "extra_float_digits", Default: "1", Description: "Above 0, floats are shown exactly; otherwise it is added to their usual digits.",
			binding: integer(-15, 3).in(func(v *Values) *int { return &v.Format.ExtraFloatDigits })},
		{Name: "bytea_output", Default: "hex", Description: "How bytea is shown: hex or escape.",
			binding: enum[types.ByteaOutput]("hex", "escape").in(func(v *Values) *types.ByteaOutput { return &v.Format.ByteaOutput })},
		{Name: "client_encoding", Default: "UTF8", Reported: true, Description: "The client's encoding: UTF8 or SQL_ASCII.",
			binding: clientEncoding.asText(nil)},
		{Name: "standard_conforming_strings", Default: "on", Reported: true, Description: "Backslashes in ordinary strings are literal; only on is supported.",
			binding: boolean.asText(requireStandardStrings)},
		{Name: "search_path", Default: `"$user", public`, List: true, QuoteList: true, Description: "The schemas searched for unqualified names.",
			binding: freeText.asText(setSearchPath)},
		{Name: "default_text_search_config", Default: "pg_catalog.english", Description: "The text search configuration of functions that are given none.",
			binding: freeText.in(func(v *Values) *string { return &v.TextSearchConfig })},
		{Name: "application_name", Default: "", Reported: true, Description: "The name that the client goes by.",
			binding: applicationName.in(func(v *Values) *string { return &v.ApplicationName })},
		{Name: "session_authorization", Default: "", Reported: true, Scope: ReadOnly, Description: "The session's user.",
			binding: freeText.in(func(v *Values) *string { return &v.SessionAuthorization })},
		{Name: "role", Default: "none", Scope: ReadOnly, Description: "The role that SET ROLE has taken.",
			binding: freeText.in(func(v *Values) *string { return &v.RoleName })},
		{Name: "is_superuser", Default: "on", Reported: true, Scope: ReadOnly, Description: "Whether the user may do everything.",
			binding: boolean.in(func(v *Values) *bool { return &v.Superuser })},
		{Name: "password_encryption", Default: "scram-sha-256", Description: "How passwords are stored; only scram-sha-256 is supported.",
			binding: only("scram-sha-256").asText(nil)},
		{Name: "client_min_messages", Default: "notice", Description: "The least severe messages that the client is sent.",
			binding: enum[MessageLevel](messageLevels...).in(func(v *Values) *MessageLevel { return &v.ClientMinMessages })},
		{Name: "check_function_bodies", Default: "on", Description: "Checks a routine's body when it is created.",
			binding: boolean.in(func(v *Values) *bool { return &v.CheckFunctionBodies })},
		{Name: "session_replication_role", Default: "origin", Privileged: true, Description: "As replica, fires only replica triggers and enforces no foreign key.",
			binding: enum[uint8]("origin", "replica", "local").in(func(v *Values) *uint8 { return &v.replicationRole })},
		{Name: "statement_timeout", Default: "0", Description: "Cancels a statement that runs longer; 0 never does.",
			binding: milliseconds(0).in(func(v *Values) *time.Duration { return &v.StatementTimeout })},
		{Name: "lock_timeout", Default: "0", Description: "Cancels a statement that waits longer for a lock; 0 never does.",
			binding: milliseconds(0).in(func(v *Values) *time.Duration { return &v.LockTimeout })},
		{Name: "idle_in_transaction_session_timeout", Default: "0", Description: "Ends a session that idles longer in a transaction; 0 never does.",
			binding: milliseconds(0).in(func(v *Values) *time.Duration { return &v.IdleInTransactionTimeout })},
		{Name: "deadlock_timeout", Default: "1s", Description: "How long a lock is waited for before looking for a deadlock.",
			binding: milliseconds(1).in(func(v *Values) *time.Duration { return &v.DeadlockTimeout })},
		{Name: "default_transaction_isolation", Default: "read committed", Description: "The isolation level of new transactions.",
			binding: enum[Isolation](isolationNames...).in(func(v *Values) *Isolation { return &v.DefaultIsolation })},
		{Name: "transaction_isolation", Default: "read committed", Description: "The isolation level of this transaction.",
			binding: enum[Isolation](isolationNames...).in(func(v *Values) *Isolation { return &v.Isolation })},
		{Name: "default_transaction_read_only", Default: "off", Reported: true, Description: "Whether new transactions are read-only.",
			binding: boolean.in(func(v *Values) *bool { return &v.DefaultReadOnly })},
		{Name: "transaction_read_only", Default: "off", Description: "Whether this transaction is read-only.",
			binding: boolean.in(func(v *Values) *bool { return &v.ReadOnly })},
		{Name: "default_transaction_deferrable", Default: "off", Description: "Whether new transactions are deferrable.",
			binding: boolean.in(func(v *Values) *bool { return &v.DefaultDeferrable })},
		{Name: "transaction_deferrable", Default: "off", Description: "Whether this transaction is deferrable.",
			binding: boolean.in(func(v *Values) *bool { return &v.Deferrable })},
		{Name: "row_security", Default: "on", Description: "If off, a statement fails where a row-level security policy would limit it.",
			binding: boolean.in(func(v *Values) *bool { return &v.RowSecurity })},
		{Name: "synchronous_commit", Default: "on", Description: "Unless off, a commit waits for the disk.",
			binding: enum[uint8](commitLevels...).asText(setSynchronousCommit)},
		{Name: "foreign_twophase_commit", Default: "required", Description: "Whether a transaction that wrote in several places commits atomically.",
			binding: enum[TwophaseCommit]("disabled", "required").in(func(v *Values) *TwophaseCommit { return &v.ForeignTwophaseCommit })},
		{Name: "foreign_commit_wait", Default: "on", Description: "Whether COMMIT waits for the second phase, or leaves it to the resolvers.",
			binding: boolean.in(func(v *Values) *bool { return &v.ForeignCommitWait })},
		{Name: "foreign_commit_parallel", Default: "on", Description: "Whether foreign servers are told to commit all at once, or in turn.",
			binding: boolean.in(func(v *Values) *bool { return &v.ForeignCommitParallel })},
		{Name: "max_foreign_connections_per_server", Default: "0", Description: "The most connections that a statement scans one server through; 0 leaves it to the pool.",
			binding: integer(0, 262143).in(func(v *Values) *int { return &v.MaxForeignConnectionsPerServer })},
		{Name: "default_shard_count", Default: "0", Description: "How many shards a new group of distributed tables gets; 0 chooses by the number of servers.",
			binding: integer(0, 1024).in(func(v *Values) *int { return &v.DefaultShardCount })},
		{Name: "distribute_new_tables", Default: "off", Description: "Whether CREATE TABLE distributes each table by the first column of its key, to try out an application.",
			binding: boolean.in(func(v *Values) *bool { return &v.DistributeNewTables })},
	}
}

var commitLevels = []string{"local", "remote_write", "remote_apply", "on", "off"}

func setSynchronousCommit(_ *Definition, v *Values, level uint8) error {
	v.SynchronousCommit = commitLevels[level] != "off"
	return nil
}

func plannerSettings() []Definition {
	return []Definition{
		{Name: "work_mem", Default: shareOfMemory(1), Description: "The memory that a sort, join or aggregate uses before it spills.",
			binding: kilobytes(64, math.MaxInt32).in(func(v *Values) *int64 { return &v.WorkMem })},
		{Name: "max_statement_memory", Default: shareOfMemory(30), Privileged: true, Description: "The most memory that a statement and its session's cursors may hold.",
			binding: kilobytes(1024, math.MaxInt64/1024).in(func(v *Values) *int64 { return &v.MaxStatementMemory })},
		{Name: "temp_file_limit", Default: "256GB", Privileged: true, Description: "The most that one statement may have in temporary files, or -1.",
			binding: kilobytes(-1, math.MaxInt32).in(func(v *Values) *int64 { return &v.TempFileLimit })},
		{Name: "log_min_duration_statement", Default: "-1", Privileged: true, Description: "Logs the statements that take this long, unless it is -1.",
			binding: milliseconds(-1).in(func(v *Values) *time.Duration { return &v.LogMinDuration })},
		{Name: "hash_mem_multiplier", Default: "2", Description: "How many times work_mem a hash join or aggregate may use.",
			binding: fraction(1, 1000).in(func(v *Values) *float64 { return &v.HashMemMultiplier })},
		{Name: "maintenance_work_mem", Default: "64MB", Description: "Has no effect: an index is built a page at a time.",
			binding: kilobytes(1024, math.MaxInt32).in(func(v *Values) *int64 { return &v.MaintenanceWorkMem })},
		{Name: "max_parallel_workers_per_gather", Default: strconv.Itoa(min(max(cores()-1, 1), maxWorkers)),
			Description: "The workers that one Gather may use besides its leader.",
			binding:     integer(0, maxWorkers).in(func(v *Values) *int { return &v.MaxParallelWorkersPerGather })},
		{Name: "min_parallel_table_scan_size", Default: "1MB", Description: "The smallest table that is scanned in parallel.",
			binding: blocks(0, math.MaxInt32/3).in(func(v *Values) *int64 { return &v.MinParallelTableScanSize })},
		{Name: "synchronize_seqscans", Default: "on", Description: "Lets a scan of a large table join one under way.",
			binding: boolean.in(func(v *Values) *bool { return &v.SynchronizeSeqscans })},
		{Name: "batch_size", Default: "2048", Description: "The most rows that operators pass at a time.",
			binding: integer(1, 2048).in(func(v *Values) *int { return &v.BatchSize })},
		{Name: "enable_seqscan", Default: "on", Description: "Lets the planner choose sequential scans.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableSeqscan })},
		{Name: "enable_indexscan", Default: "on", Description: "Lets the planner choose index scans.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableIndexscan })},
		{Name: "enable_hashjoin", Default: "on", Description: "Lets the planner choose hash joins.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableHashjoin })},
		{Name: "enable_mergejoin", Default: "on", Description: "Lets the planner use merge joins, which it does when enable_hashjoin is off.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableMergejoin })},
		{Name: "enable_nestloop", Default: "on", Description: "Lets the planner choose nested loops.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableNestloop })},
		{Name: "enable_sort", Default: "on", Description: "Lets the planner choose explicit sorts.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableSort })},
		{Name: "enable_hashagg", Default: "on", Description: "Has no effect: all grouping is by hashing.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableHashagg })},
		{Name: "enable_async_append", Default: "on", Description: "Lets the planner read foreign partitions at the same time.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableAsyncAppend })},
		{Name: "enable_async_merge_append", Default: "on", Description: "Lets a Merge Append start all its foreign scans at once, and keep them prefetched.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnableAsyncMergeAppend })},
		{Name: "append_mode", Default: "auto", Description: "How an Append runs its foreign scans: in turn, all at once, on a worker each, or all at once under a Gather.",
			binding: enum[AppendMode]("sync", "async", "workers", "gather", "auto").in(func(v *Values) *AppendMode { return &v.AppendMode })},
		{Name: "append_policy", Default: "builtin", Description: "What schedules an Append's foreign scans: append_mode, or a policy that the program has added.",
			binding: freeText.in(func(v *Values) *string { return &v.AppendPolicy })},
		{Name: "defer_foreign_snapshots", Default: "off", Description: "Takes each server's snapshot when its scan starts, and not when the statement does.",
			binding: boolean.in(func(v *Values) *bool { return &v.DeferForeignSnapshots })},
		{Name: "estimator", Default: "builtin", Description: "What estimates rows: samples, or an estimator that the program has added.",
			binding: freeText.in(func(v *Values) *string { return &v.Estimator })},
		{Name: "join_order", Default: "builtin", Description: "What orders joins: the search by cost, or one that the program has added.",
			binding: freeText.in(func(v *Values) *string { return &v.JoinOrder })},
		{Name: "fetch_size", Default: "2048", Description: "The most rows in a batch of a foreign scan. Results stream, so it costs no round trips.",
			binding: integer(1, math.MaxInt32).in(func(v *Values) *int { return &v.FetchSize })},
		{Name: "prefetch_depth", Default: "2", Description: "How many batches each foreign scan or worker may be ahead of its reader.",
			binding: integer(1, 1024).in(func(v *Values) *int { return &v.PrefetchDepth })},
		{Name: "page_allocator", Default: "atomic", Description: "How a scan's pages are shared out: atomic, mutex, batched, or one that the program has added.",
			binding: freeText.in(func(v *Values) *string { return &v.PageAllocator })},
		{Name: "page_allocator_chunk", Default: "16", Description: "How many pages the batched allocator takes at a time.",
			binding: integer(1, 1<<20).in(func(v *Values) *int { return &v.PageAllocatorChunk })},
		{Name: "enable_partition_pruning", Default: "on", Description: "Lets the planner skip partitions that cannot match.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnablePartitionPruning })},
		{Name: "enable_partitionwise_aggregate", Default: "on", Description: "Lets the planner aggregate each partition apart.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnablePartitionwiseAggregate })},
		{Name: "enable_partitionwise_join", Default: "on", Description: "Lets the planner join tables that are partitioned alike, partition by partition.",
			binding: boolean.in(func(v *Values) *bool { return &v.EnablePartitionwiseJoin })},
		{Name: "disabled_rules", Default: "", List: true, Description: "The rewrite rules that the planner skips.",
			binding: freeText.asText(setDisabledRules)},
	}
}

const maxWorkers = 1024

func setDisabledRules(d *Definition, v *Values, text string) (err error) {
	v.DisabledRules, err = splitList(d, text, false)
	return err
}

func serverSettings() []Definition {
	return []Definition{
		{Name: "port", Default: "5432", Scope: FixedAtStart, Description: "The TCP port to listen on; 0 picks a free one.",
			binding: integer(0, 65535).in(func(v *Values) *int { return &v.Port })},
		{Name: "unix_socket_directories", Default: "", Scope: FixedAtStart, List: true, Description: "The directories to make a Unix socket in.",
			binding: freeText.in(func(v *Values) *string { return &v.SocketDirectories })},
		{Name: "ssl", Default: "off", Scope: FixedAtStart, Description: "Offers TLS. Giving ssl_cert_file turns it on.",
			binding: boolean.in(func(v *Values) *bool { return &v.SSL })},
		{Name: "ssl_cert_file", Default: "", Scope: FixedAtStart, Description: "The server's TLS certificate and its chain, in PEM.",
			binding: freeText.in(func(v *Values) *string { return &v.SSLCertFile })},
		{Name: "ssl_key_file", Default: "", Scope: FixedAtStart, Description: "The certificate's private key, in PEM.",
			binding: freeText.in(func(v *Values) *string { return &v.SSLKeyFile })},
		{Name: "listen_addresses", Default: "localhost", Scope: FixedAtStart, List: true, Description: "The addresses to listen on.",
			binding: freeText.in(func(v *Values) *string { return &v.ListenAddresses })},
		{Name: "data_directory", Default: "", Scope: FixedAtStart, Description: "Where the data is stored.",
			binding: freeText.in(func(v *Values) *string { return &v.DataDirectory })},
		{Name: "max_connections", Default: "500", Scope: FixedAtStart, Description: "The most clients connected at once.",
			binding: integer(1, 262143).in(func(v *Values) *int { return &v.MaxConnections })},
		{Name: "superuser_reserved_connections", Default: "3", Scope: FixedAtStart, Description: "How many of max_connections only superusers may take.",
			binding: integer(0, 262143).in(func(v *Values) *int { return &v.SuperuserReservedConnections })},
		{Name: "max_parallel_workers", Default: strconv.Itoa(min(max(cores(), 8), maxWorkers)), Scope: FixedAtStart,
			Description: "The most parallel workers in the whole server.",
			binding:     integer(0, maxWorkers).in(func(v *Values) *int { return &v.MaxParallelWorkers })},
		{Name: "max_prepared_transactions", Default: "200", Scope: FixedAtStart, Description: "The most transactions prepared at once.",
			binding: integer(0, 262143).in(func(v *Values) *int { return &v.MaxPreparedTransactions })},
		{Name: "max_prepared_foreign_transactions", Default: "200", Scope: FixedAtStart, Description: "The most transactions prepared on foreign servers at once; further commits wait.",
			binding: integer(1, 262143).in(func(v *Values) *int { return &v.MaxPreparedForeignTransactions })},
		{Name: "max_foreign_transaction_resolvers", Default: "8", Scope: FixedAtStart, Description: "The most foreign servers that are sent outcomes at once in the background.",
			binding: integer(1, 262143).in(func(v *Values) *int { return &v.MaxForeignTransactionResolvers })},
		{Name: "shared_buffers", Default: shareOfMemory(25), Scope: FixedAtStart, Description: "The size of the page cache.",
			binding: blocks(8, math.MaxInt32/2).in(func(v *Values) *int64 { return &v.SharedBuffers })},
		{Name: "huge_pages", Default: "try", Scope: FixedAtStart, Description: "Whether a large heap asks for transparent huge pages. A refusal is no error, even when on.",
			binding: enum[uint8]("off", "on", "try").in(func(v *Values) *uint8 { return &v.hugePages })},
		{Name: "page_rows", Default: "2048", Scope: FixedAtStart, Description: "The most rows in a heap page.",
			binding: integer(1, 2048).in(func(v *Values) *int { return &v.PageRows })},
		{Name: "max_message_size", Default: "1GB", Scope: FixedAtStart, Description: "The largest message that a client may send.",
			binding: kilobytes(1, 2*gB/kB).in(func(v *Values) *int64 { return &v.MaxMessageSize })},
		{Name: "max_transaction_memory", Default: shareOfMemory(25), Scope: FixedAtStart, Description: "The memory that row versions and row locks use before they spill.",
			binding: kilobytes(1, math.MaxInt32).in(func(v *Values) *int64 { return &v.MaxTransactionMemory })},
		{Name: "max_server_memory", Default: shareOfMemory(35), Scope: FixedAtStart, Description: "The size of the process's heap, less the page cache, past which statements are ended.",
			binding: kilobytes(1024, math.MaxInt64/1024).in(func(v *Values) *int64 { return &v.MaxServerMemory })},

		fact("server_version", "16.4", true, "The PostgreSQL version that the server behaves as."),
		fact("server_version_num", "160004", false, "The same version, as a number."),
		fact("server_encoding", "UTF8", true, "The encoding of stored text."),
		fact("integer_datetimes", "on", true, "Times are held as integers."),
		fact("in_hot_standby", "off", true, "Whether the server is a replica."),
		fact("max_identifier_length", strconv.Itoa(types.MaxNameLength), false, "The longest name, in bytes."),
		fact("lc_collate", "C", false, "The order of text."),
		fact("lc_ctype", "C", false, "The classes of characters."),
		fact("block_size", "8192", false, "The unit of sizes that are given in blocks."),
		fact("max_index_keys", "32", false, "The most columns in an index."),
		fact("max_function_args", "100", false, "The most arguments that clients may count on passing to a function."),
	}
}

// fact defines a setting that only describes the server.
func fact(name, value string, reported bool, description string) Definition {
	return Definition{
		Name:        name,
		Default:     value,
		Description: description,
		Scope:       ReadOnly,
		Reported:    reported,
		binding:     freeText.asText(nil),
	}
}
