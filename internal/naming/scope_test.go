package naming_test

import (
	"slices"
	"testing"

	"github.com/belfry-cron/belfry/internal/naming"
)

func TestOnlyTheUnlimitedScopeHasBelfrysOwnNames(t *testing.T) {
	names := []string{"Shop_A.mail", "shop_b.mail", "belfry.mail"}
	for scope, want := range map[naming.Scope][]string{
		"": names, "*": names[:2], "*.mail": names[:2], "shop_a.*": names[:1], "belfry.*": {},
	} {
		if got := scope.Names(names); !slices.Equal(got, want) {
			t.Errorf("%q has %v, want %v", scope, got, want)
		}
	}
}
