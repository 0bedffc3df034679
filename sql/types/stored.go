package types

import (
	"encoding/json"
	"fmt"
)

// storedType is a Type in the stored catalog.
type storedType struct {
	OID OID
	Mod int32
}

// MarshalJSON writes the type's OID and modifier.
func (t Type) MarshalJSON() ([]byte, error) { return json.Marshal(storedType{t.OID, t.Mod}) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *Type) UnmarshalJSON(data []byte) error {
	var stored storedType
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	found, ok := ByOID(stored.OID)
	if !ok {
		return fmt.Errorf("unknown type %d", stored.OID)
	}
	*t = found.WithMod(stored.Mod)
	return nil
}
