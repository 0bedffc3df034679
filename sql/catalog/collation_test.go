package catalog

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Columns store the OIDs, and indexes the keys. If a newer golang.org/x/text changes any key, data directories need a migration.
func TestBuiltInCollationsKeepTheirOIDsAndKeys(t *testing.T) {
	const released = 346
	sum := sha256.New()
	for _, c := range BuiltInCollations()[:released] {
		if isC := c.Collate == "" && c.ICU == "" || c.Collate == "POSIX" || c.Collate == "C" || c.Collate == "C.utf8"; isC != (c.Locale.Order == "") {
			t.Errorf("%s has the order %q", c.Name, c.Locale.Order)
		}
		order := types.Text.WithCollation(types.NewCollation(c.OID, c.Locale)).Order()
		sum.Write(order.AppendKey(fmt.Append(nil, c.OID, c.Name), vector.StringValue("a Ä-ß_ch ñ10 İı ёЖ ώ 東京 한 😀")))
	}
	if got, want := fmt.Sprintf("%x", sum.Sum(nil)[:8]), "60236c7a1986c988"; got != want {
		t.Errorf("the hash is %s, not %s", got, want)
	}
}
