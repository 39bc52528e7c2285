package naming_test

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/naming"
)

func TestAPatternMatchesWholeNames(t *testing.T) {
	for _, tc := range []struct {
		pattern, name string
		want          bool
	}{
		{"shop_a.*", "shop_a.feed", true},
		{"shop_a.*", "shop_a.orders.expire", true},
		{" shop_a.* ", "shop_a.feed", true},
		{"shop_a.*", "shop_a.invoice-2026/17", true},
		{"shop_a.*", "shop/a.feed", false},
		{"shop_a.*", "shop_a", false},
		{"shop_a.*", "shop_ab.feed", false},
		{"shop_a.*", "shopxa.feed", false},
		{"shop_a.*", "old.shop_a.feed", false},
		{"*.feed", "shop_a.feed", true},
		{"*.feed", "shop_a.feeds", false},
		{"shop_*.mail*", "shop_b.mail", true},
		{"feed", "feed", true},
		{"feed", "feed.full", false},
		{"*", "feed", true},
	} {
		pattern, err := naming.ParsePattern(tc.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got := pattern.Match(tc.name); got != tc.want {
			t.Errorf("%q matches %q: %t, want %t", tc.pattern, tc.name, got, tc.want)
		}
	}
}

func TestAPatternThatCouldMatchNoNameIsRefused(t *testing.T) {
	for _, text := range []string{"", "Shop_a.*", "shop_a.", "shop_a..*", "shop_[ab].*", "shop_?", "a,b", strings.Repeat("a", 151)} {
		if _, err := naming.ParsePattern(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
