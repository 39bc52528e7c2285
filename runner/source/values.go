package source

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Values gives each :name placeholder its value: anything that database/sql
// takes as an argument, or a [json.Number], which keeps all its digits.
//
//	source.Values{"limit": 10, "date": date}.With(params)
type Values map[string]any

// With adds those of the params whose names are still free, and returns v.
func (v Values) With(params map[string]string) Values {
	for name, value := range params {
		if _, taken := v[name]; !taken {
			v[name] = value
		}
	}
	return v
}

func (v Values) missing(name string) error {
	if len(v) == 0 {
		return fmt.Errorf(":%s has no value", name)
	}
	return fmt.Errorf(":%s has no value; there are :%s", name, strings.Join(slices.Sorted(maps.Keys(v)), ", :"))
}

// exactNumber picks the first form that loses no digit: an integer, a float, and else text.
func exactNumber(number json.Number) any {
	if n, err := number.Int64(); err == nil {
		return n
	}
	if f, err := number.Float64(); err == nil && sameNumber(number.String(), strconv.FormatFloat(f, 'g', -1, 64)) {
		return f
	}
	return number.String()
}

func sameNumber(a, b string) bool {
	x, okX := new(big.Rat).SetString(a)
	y, okY := new(big.Rat).SetString(b)
	return okX && okY && x.Cmp(y) == 0
}
