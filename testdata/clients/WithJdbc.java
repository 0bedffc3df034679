import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

/** A ledger on JDBC: batches, generated keys, savepoints, a fetch size and DatabaseMetaData. */
public class WithJdbc {
    static void expect(ResultSet rows, String column, String... want) throws SQLException {
        var got = new ArrayList<String>();
        while (rows.next()) got.add(rows.getString(column));
        if (!got.equals(List.of(want))) throw new AssertionError(column + ": " + got);
    }

    public static void main(String[] args) throws Exception {
        var env = System.getenv();
        var url = "jdbc:postgresql://" + env.get("PGHOST") + ":" + env.get("PGPORT") + "/" + env.get("PGDATABASE");
        try (var db = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD")); var plain = db.createStatement()) {
            plain.execute("CREATE TABLE account (id serial PRIMARY KEY, name varchar(20) UNIQUE);"
                + "CREATE TABLE entry (account int REFERENCES account, amount numeric(9,2), at timestamp)");
            db.setAutoCommit(false);
            plain.executeUpdate("INSERT INTO account (name) VALUES ('cash')", Statement.RETURN_GENERATED_KEYS);
            expect(plain.getGeneratedKeys(), "id", "1");
            var insert = db.prepareStatement("INSERT INTO entry VALUES (?, ?, ?)");
            for (int n = 1; n <= 10; n++) {
                insert.setInt(1, 1);
                insert.setBigDecimal(2, BigDecimal.valueOf(n, 1));
                insert.setTimestamp(3, Timestamp.valueOf("2024-01-02 03:04:05"));
                insert.addBatch();
            }
            insert.executeBatch();
            var point = db.setSavepoint();
            plain.executeUpdate("DELETE FROM entry");
            db.rollback(point);
            var large = db.prepareStatement("SELECT amount FROM entry WHERE amount > ? ORDER BY 1");
            large.setFetchSize(2);
            for (int run = 0; run < 7; run++) { // past the threshold for named statements and binary results
                large.setBigDecimal(1, new BigDecimal("0.7"));
                expect(large.executeQuery(), "amount", "0.80", "0.90", "1.00");
            }
            plain.execute("CREATE TABLE receipt (scan oid)");
            var scan = new byte[20000];
            new Random(1).nextBytes(scan);
            var attach = db.prepareStatement("INSERT INTO receipt VALUES (?)");
            attach.setBlob(1, new java.io.ByteArrayInputStream(scan));
            attach.executeUpdate();
            db.commit();
            var stored = plain.executeQuery("DELETE FROM receipt RETURNING scan");
            if (!stored.next() || !Arrays.equals(stored.getBlob(1).getBytes(1, scan.length), scan)) throw new AssertionError("the blob changed");
            plain.execute("DROP TABLE receipt");
            db.commit();
            var meta = db.getMetaData();
            expect(meta.getTables(null, "public", "%", new String[] {"TABLE"}), "TABLE_NAME", "account", "entry");
            expect(meta.getColumns(null, "public", "entry", "%"), "TYPE_NAME", "int4", "numeric", "timestamp");
            expect(meta.getPrimaryKeys(null, "public", "account"), "COLUMN_NAME", "id");
            expect(meta.getImportedKeys(null, "public", "entry"), "PKTABLE_NAME", "account");
            expect(meta.getIndexInfo(null, "public", "account", true, false), "INDEX_NAME", "account_name_key", "account_pkey");
            expect(meta.getSchemas(null, "pub%"), "TABLE_SCHEM", "public");
            if (!meta.getTypeInfo().next() || !meta.getTablePrivileges(null, "public", "entry").next()) throw new AssertionError("no rows");
        }
    }
}
