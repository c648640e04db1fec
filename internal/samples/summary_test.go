package samples_test

import (
	"fmt"
	"strings"
	"testing"
)

// The sums are 25.2 and 77, the means 4.2 and 12.833, and the standard deviations 2.80 and 9.87.
const (
	sixRuns = ",case,x,f,remark\n0,a,1.25,3.5,\n1,b,2.5,6,\n2,c,3,8,\n3,d,4.2,11,\n4,e,5,18.5,\n5,g,9.25,30,\n"
	sixSet  = "x=[1.25 2.5 3 4.2 5 9.25%s] f=[[3.5] [6] [8] [11] [18.5] [30]%s]"
)

func TestSummariesAreNoRuns(t *testing.T) {
	var cases []reading
	for _, foot := range []string{
		"6,Total,25.2,77,", "6,,25.2,77,Total", ",Total (6 runs),25.2,77,", "6,Total,31,90,", "6,,25.2,77,", ",Σ,25.2,77,", "6,Ø,4.2,12.83333,",
		"6,Mean value,4.2,12.83,", "6,,4.2,12.8,mean", "Mean,,4,12,", "6,median,3.6,9.5,", "6,max,9.25,30,", "6,Std. dev.,2.80,9.87,",
		"6,count,6,6,\n7,mean,4.2,12.83,\n8,25%,2.6,6.5,",
	} {
		cases = append(cases, reading{name: foot, files: files{"a.csv": sixRuns + foot}, recipe: pick("x", "f"), want: fmt.Sprintf(sixSet, "", ""), notes: "SkippedLines"})
	}
	check(t, append(cases,
		reading{name: "among the runs", files: files{"a.csv": swap(sixRuns, "3,d", ",Subtotal,26.75,97.5,\n3,d")}, recipe: pick("x", "f"), fails: []string{"a.csv", "line 5", "no run"}},
		reading{name: "above the runs", files: files{"a.csv": swap(sixRuns, "0,a", ",Mean,4.2,12.83,\n0,a")}, recipe: pick("x", "f"), fails: []string{"a.csv", "line 2", "no run"}},
	))
}

func TestLabelledRunsStayRuns(t *testing.T) {
	var cases []reading
	for foot, notes := range map[string]string{
		"6,average,4.2,11,": "LabelledRuns", "6,h,4.2,11,total": "LabelledRuns", "6,max,4.2,11,": "", "6,standard,4.2,11,": "", "base,,4.2,11,": "", "6,std,4.2,11,": "",
	} {
		cases = append(cases, reading{name: foot, files: files{"a.csv": sixRuns + foot}, recipe: pick("x", "f"), want: fmt.Sprintf(sixSet, " 4.2", " [11]"), notes: notes})
	}
	const design, results = "case,a,b\np,-1,-1\nq,-1,1\nr,1,-1\ns,1,1\nt,0,2\nu,0,-2\n", "f\n1\n2\n3\n4\n5\n6\n8\n"
	const want = "a=[-1 -1 1 1 0 0 0] f=[[1] [2] [3] [4] [5] [6] [8]]"
	check(t, append(cases,
		reading{name: "a centre point", files: files{"x.csv": design + "centre,0,0\n", "y.csv": results}, recipe: pick("a", "f"), want: want},
		reading{name: "a nominal point", files: files{"x.csv": swap(design, "0,2", "0,3") + "mean,0,0\n", "y.csv": results}, recipe: pick("a", "f"), want: want, notes: "LabelledRuns"},
		reading{name: "a kind of case", files: files{"a.csv": "load,x,f\n" + strings.Repeat("part,1,2\ntotal,8,90\n", 13)}, recipe: pick("x", "f"),
			want: "x=[" + strings.Repeat(" 1 8", 13)[1:] + "] f=[" + strings.Repeat(" [2] [90]", 13)[1:] + "]"},
	))
}
