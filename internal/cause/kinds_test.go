package cause

import "testing"

func TestErrorsOfOneKindShareACause(t *testing.T) {
	for _, texts := range [][]string{
		{"no customer named Alice", "no customer named Žofie O'Neil-Smith",
			"no customer named bob jones", "no customer named R2D2"},
		{"no customer named Alice in shop 4", "no customer named Ludwig van Beethoven in shop 12"},
		{"no customer named 'Alice'", `no customer named "d'Arc"`, "no customer named 'O'Neil'"},
		{"Customer Jana Nováková has no address", "Customer Bob has no address"},
		{"Duplicate entry 'abc' for key 'sku'", "Duplicate entry 'x y' for key 'sku'"},
		{"order 401 failed", "order 503 failed"},
		{"the query returned 401 rows", "the query returned 503 rows"},
		{"gateway answered 503 for order 7", "gateway answered 503 for order 404"},
		{"coupon code 1234 has expired", "coupon code 77 has expired"},
	} {
		for _, text := range texts[1:] {
			if Of("error", text, "") != Of("error", texts[0], "") {
				t.Errorf("%q and %q are two causes", texts[0], text)
			}
		}
	}
}

func TestErrorsOfTwoKindsDoNot(t *testing.T) {
	for a, b := range map[string]string{
		"gateway answered 401":                     "gateway answered 503",
		"upstream: HTTP/1.1 502":                   "upstream: HTTP/1.1 504",
		"Request failed with status code 404":      "Request failed with status code 500",
		"cURL error 28":                            "cURL error 60",
		"SQLSTATE[23000]":                          "SQLSTATE[40001]",
		"Unknown column 'zip'":                     "Unknown column 'city'",
		`Class "Mailer" not found`:                 `Class "Invoice" not found`,
		"No module named 'yaml'":                   "No module named 'requests'",
		`gateway said "card declined"`:             `gateway said "try later"`,
		`error_if matches: {"why":"declined"}`:     `error_if matches: {"why":"closed"}`,
		"customer Alice has no address":            "customer Alice is blocked",
		"the customer named Alice has no address":  "the customer named Alice is blocked",
		"can't reach Stripe, won't try again":      "can't reach PayPal, won't try again",
		"no customer named bob: the CRM timed out": "no customer named bob: he was deleted",
	} {
		if Of("error", a, "") == Of("error", b, "") {
			t.Errorf("%q and %q are one cause", a, b)
		}
	}
}

func TestAnItemsIDCanEqualAStatus(t *testing.T) {
	if Of("error", "gateway answered 503", "503") != Of("error", "gateway answered 503", "7") {
		t.Error("item 503 has a cause of its own")
	}
}

// A new failure joins the group that the first release stored for its kind.
func TestPlainErrorsKeepTheirKeys(t *testing.T) {
	for text, want := range map[string]string{"order 7 timed out": "bd2d1401ddc59d64", "no sku 'abc'": "27b784bdc8e393de"} {
		if got := Of("error", text, "abc"); got != want {
			t.Errorf("%q has the key %s, want %s", text, got, want)
		}
	}
}
