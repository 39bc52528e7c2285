package advice

import "testing"

func TestABoundThatLeavesTheApplicationTooLittle(t *testing.T) {
	wantAdvice(t, ForBound(75, 151))
	wantAdvice(t, ForBound(500, 0))
	wantAdvice(t, ForBound(76, 151), "set it to 75 or less")
	wantAdvice(t, ForBound(7, 10), "takes only 10 connections")
}
