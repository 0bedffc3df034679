package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

func TestCheckOptions(t *testing.T) {
	w := New(Config{})
	must(t, w.CheckOptions(fdw.OnServer, options("host", "::1", "port", "1", "fetch_size", "10", "async_capable", "ON", "fdw_tuple_cost", "0.1")))
	for _, c := range []struct {
		place       fdw.Place
		name, value string
		code        pgerr.Code
	}{
		{fdw.OnServer, "password", "x", pgerr.FDWInvalidOptionName},
		{fdw.OnServer, "search_path", "x", pgerr.FDWInvalidOptionName},
		{fdw.OnTable, "host", "x", pgerr.FDWInvalidOptionName},
		{fdw.OnServer, "passfile", "x", pgerr.FeatureNotSupported},
		{fdw.OnServer, "service", "x", pgerr.FeatureNotSupported},
		{fdw.OnUserMapping, "sslkey", "x", pgerr.FeatureNotSupported},
		{fdw.OnServer, "host", "", pgerr.InvalidParameterValue},
		{fdw.OnServer, "host", "a,/run", pgerr.InvalidParameterValue},
		{fdw.OnServer, "host", "/run", pgerr.InvalidParameterValue},
		{fdw.OnServer, "host", "a port=1", pgerr.InvalidParameterValue},
		{fdw.OnServer, "port", "65536", pgerr.InvalidParameterValue},
		{fdw.OnServer, "sslmode", "maybe", pgerr.InvalidParameterValue},
		{fdw.OnServer, "fdw_startup_cost", "-1", pgerr.InvalidParameterValue},
		{fdw.OnTable, "batch_size", "0", pgerr.InvalidParameterValue},
		{fdw.OnTable, "fetch_size", "100$", pgerr.InvalidParameterValue},
		{fdw.OnTable, "updatable", "perhaps", pgerr.SyntaxError},
	} {
		expectError(t, w.CheckOptions(c.place, options(c.name, c.value)), c.code, c.name)
	}
}

func TestNoAddressMeansNoConnection(t *testing.T) {
	f := newFixture(t, pgtest.New(t, pgtest.Config{}))
	f.wrapper.config.SelfAddress = nil
	_, err := f.wrapper.findPool(f.alone(), f.server)
	expectError(t, err, pgerr.SqlclientUnableToEstablishSqlconnection, `"shard"`)
}

func TestCredentialsComeOnlyFromTheMapping(t *testing.T) {
	const password = `it's \ secret`
	pg := pgtest.New(t, pgtest.Config{})
	f := newFixture(t, pg)
	f.remote(`CREATE ROLE guest LOGIN PASSWORD 'it''s \ secret';
		CREATE VIEW who AS SELECT current_user || ' ' || current_setting('TimeZone') || ' ' || current_setting('work_mem') AS a;
		GRANT SELECT ON who TO guest`)
	must(t, os.WriteFile(f.remote("SHOW hba_file"), []byte("host all guest 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust\n"), 0o600))
	loaded := f.remote("SELECT pg_conf_load_time()")
	f.remote("SELECT pg_reload_conf()")
	f.await(fmt.Sprintf("SELECT pg_conf_load_time() > '%s'", loaded), "t")

	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, ".postgresql"), 0o700))
	for name, content := range map[string]string{
		".pgpass": `*:*:*:*:it's \\ secret`, ".pg_service.conf": "[lent]\noptions=-c work_mem=7MB\npassword=" + password,
		".postgresql/postgresql.crt": "unusable", ".postgresql/postgresql.key": "unusable", ".postgresql/root.crt": "unusable",
	} {
		must(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o600))
	}
	for name, value := range map[string]string{
		"HOME": home, "PGPASSWORD": password, "PGUSER": "postgres", "PGDATABASE": "absent", "PGTZ": "Asia/Tokyo",
		"PGOPTIONS": "-c work_mem=7MB", "PGSSLMODE": "require", "PGCONNECT_TIMEOUT": "never", "PGTARGETSESSIONATTRS": "standby",
	} {
		t.Setenv(name, value)
	}
	for _, service := range []string{"", "lent", "absent"} {
		t.Setenv("PGSERVICE", service)
		f.wrapper.Forget(f.server.OID)
		f.mapUser("user", "guest")
		_, err := f.try(f.alone(), table("who", types.Text))
		expectError(t, err, pgerr.SqlclientUnableToEstablishSqlconnection, "password authentication failed")

		f.mapUser("user", "guest", "password", password)
		expect(t, f.read(f.alone(), table("who", types.Text)), "guest UTC 4MB")
	}

	// A name that looks like more options is only a name.
	f.server.Options = options("dbname", "x' dbname='postgres")
	f.wrapper.Forget(f.server.OID)
	_, err := f.try(f.alone(), table("who", types.Text))
	expectError(t, err, pgerr.SqlclientUnableToEstablishSqlconnection, `database "x' dbname='postgres" does not exist`)
	f.server.Options = options("sslrootcert", filepath.Join(home, ".pgpass"))
	f.wrapper.Forget(f.server.OID)
	_, other := f.try(f.alone(), table("who", types.Text))
	expectError(t, other, pgerr.SqlclientUnableToEstablishSqlconnection, "sslrootcert")
	if text := fmt.Sprint(*pgerr.From(err), *pgerr.From(other)); strings.Contains(text, "secret") {
		t.Fatalf("the password is in %s", text)
	}
}
