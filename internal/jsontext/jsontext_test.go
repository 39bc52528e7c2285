package jsontext_test

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/jsontext"
)

func TestReadableDropsOnlyNeedlessEscapes(t *testing.T) {
	for text, want := range map[string]string{
		`"Nov\u00e1k \ud83d\ude00 https:\/\/a \u003cb\u003E"`: `"Novák 😀 https://a <b>"`,
		`"\\u00e1 \" \u0022 \u005c \n \u0000"`:                `"\\u00e1 \" \u0022 \u005c \n \u0000"`,
		`"\u202e \u00a0 \ud83d \ud83d\u00e1 \uzzzz"`:          `"\u202e \u00a0 \ud83d \ud83dá \uzzzz"`,
	} {
		if got := jsontext.Readable(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestContainsTakesEverySpelling(t *testing.T) {
	const text = `{"order":1016,"name":"Nov\u00e1k, Jan Petr","job":"App\\Jobs\\Z\u00e1pis","ids":[1,2],"url":"a\/b"}`
	for search, want := range map[string]bool{
		`"order": 1016`: true, `"order":1016`: true, `"ids": [    1,    2  ]`: true, "NOVÁK": true, `Nov\u00e1k`: true,
		`"name": "Novák, Jan`: true, `App\Jobs\Zápis`: true, `App\\Jobs\\Zápis`: true, "a/b": true, "jan petr": true,
		`"order": 1017`: false, "Novak": false, "janpetr": false, "10 16": false,
	} {
		if got := jsontext.Contains(text, search); got != want {
			t.Errorf("%s: got %v, want %v", search, got, want)
		}
	}
}
