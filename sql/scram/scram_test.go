package scram

import (
	"errors"
	"testing"
)

func TestExchangeRefusesWhatIsMalformedOrDowngraded(t *testing.T) {
	for _, c := range []struct {
		mechanism, first string
		want             error
	}{
		{Mechanism, "n,,n=,r=abc", nil}, {BoundMechanism, "p=tls-server-end-point,,n=,r=abc", nil},
		{Mechanism, "", ErrMalformed}, {Mechanism, "n,,n=,r=", ErrMalformed}, {Mechanism, "n,a=other,n=,r=abc", ErrMalformed},
		{"PLAIN", "n,,n=,r=abc", ErrMalformed}, {BoundMechanism, "n,,n=,r=abc", ErrMalformed}, {Mechanism, "y,,n=,r=abc", ErrBinding},
	} {
		x := Exchange{Verifier: NewVerifier("pw"), Binding: []byte("hash")}
		if _, err := x.Challenge(c.mechanism, c.first); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c, err)
		} else if err != nil {
			continue
		}
		channel, proof := "c="+encode([]byte(x.channel)), ",p="+encode(make([]byte, 32))
		for final, want := range map[string]error{
			"": ErrMalformed, channel + ",r=abc" + proof: ErrMalformed, "c=eA==,r=" + x.nonce + proof: ErrBinding, channel + ",r=" + x.nonce + proof: ErrRefused,
		} {
			if _, err := x.Verify(final); !errors.Is(err, want) {
				t.Errorf("%q: got %v, want %v", final, err, want)
			}
		}
	}
}
