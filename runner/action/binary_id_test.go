package action_test

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
)

func TestABinaryIDIsHexAndIsBoundAsItsBytes(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newShop(t, address, "CREATE TABLE o (uuid BINARY(16) PRIMARY KEY)")
		for stored, want := range map[string]string{
			"ff00fe00112243445566778899aabb00": "ff00fe00112243445566778899aabb00",
			"00000000000000000000000000000001": "00000000000000000000000000000001",
			"41414141414141c3a141414141414141": "41414141414141c3a141414141414141", // valid UTF-8
			"41414141414141414141414141414141": "AAAAAAAAAAAAAAAA",
		} {
			wantOutcome(t, stored, s.do(action.Input{}, "INSERT INTO o VALUES (x'"+stored+"')"), affected("1"))
			in, err := s.firstItem("SELECT uuid FROM o LIMIT :limit")
			if err != nil || in.ItemID != want {
				t.Fatalf("%s has the id %q, %v", stored, in.ItemID, err)
			}
			wantOutcome(t, stored, s.do(in, "DELETE FROM o WHERE uuid = :item_id AND uuid = :uuid"), affected("1"))
		}
	})
}
