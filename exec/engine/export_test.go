package engine

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func TestAnImportedSnapshotOutlivesItsExporter(t *testing.T) {
	server := startServer(t, vfs.NewMem())
	writer, exporter, importer := server.connect(), server.connect(), server.connect()
	writer.run(`CREATE TABLE t AS SELECT 1 AS v; CREATE EXTENSION postgres_fdw; CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw;
		CREATE USER MAPPING FOR PUBLIC SERVER s; CREATE FOREIGN TABLE far (v int) SERVER s`)
	for _, level := range []string{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"} {
		writer.run("UPDATE t SET v = 1")
		name := exporter.run("BEGIN ISOLATION LEVEL %s; SELECT pg_export_snapshot()", level)[0]
		writer.run("UPDATE t SET v = 2; CREATE TABLE later ()")
		adopt := "; SET TRANSACTION SNAPSHOT '" + name + "'"
		if level == "SERIALIZABLE" {
			importer.run("BEGIN ISOLATION LEVEL SERIALIZABLE%s", adopt)
		} else {
			importer.expectError("BEGIN ISOLATION LEVEL SERIALIZABLE"+adopt, pgerr.FeatureNotSupported)
			importer.run("ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ%s", adopt)
		}
		exporter.run("COMMIT")
		writer.run("VACUUM t")
		importer.expect("SELECT v, (SELECT count(*) FROM pg_class WHERE relname = 'later') FROM t", "1|0")
		importer.expectError("TABLE far", pgerr.FeatureNotSupported)
		importer.expectError("ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ"+adopt, pgerr.InvalidParameterValue)
		importer.run("ROLLBACK; DROP TABLE later")
	}
}

func TestXminSurvivesRestartsAndIsNotReused(t *testing.T) {
	server := startServer(t, vfs.NewMem())
	c := server.connect()
	c.run("CREATE TABLE t AS SELECT generate_series(1, 300) AS id")
	c.run("UPDATE t SET id = id WHERE id = 1")
	const versions = "SELECT xmin FROM t WHERE id <= 2 ORDER BY id"
	before := c.run(versions)
	server.stop()
	server.start()
	c = server.connect()
	c.expect(versions, before...)
	c.expect("UPDATE t SET id = id WHERE id = 1 RETURNING xmin::text::int8 > "+before[0], "t")
}

func TestTheLoserOfAnOptimisticUpdateFindsNoRow(t *testing.T) {
	server := startServer(t, vfs.NewMem())
	first, second := server.connect(), server.connect()
	version := first.run("CREATE TABLE t (v int); INSERT INTO t VALUES (0) RETURNING xmin")[0]
	first.run("BEGIN; UPDATE t SET v = 1 WHERE xmin = %s", version)
	finish := second.block("UPDATE t SET v = 2 WHERE xmin = " + version)
	first.run("COMMIT")
	if err := finish(); err != nil {
		t.Fatal(err)
	}
	first.expect("TABLE t", "1")
}
