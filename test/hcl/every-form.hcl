# Every form of the native syntax.
plain "label" bare {
  text    = "a\tb \"c\" \u00e9 $${d} %%{e} 100% $5" // comment
  numbers = [0, 1.5, 2e3, 4.25E-2, -7]
  /* a comment
     over lines */
  nested { one = true }
  empty {}
  object = {
    a = 1, "b" : null
    (c) = [
      false,
    ]
  }
}
sum   = (1 + 2) * 3 % 4 / 5 - -6
logic = !a && b || c == d && e != f || g <= h && i >= j || k < l && m > n
pick  = a ? b : c ? d : e
walk  = a.b[0].c["d"].0.e
splat = [a.*.b.c[0], a[*].b[1]]
calls = f(1, g(), ns::h([2]...),)
list  = [for i, v in xs : "${i}=${v}" if v != ""]
map   = { for k, v in xs : k => v... if k }
text  = "a ${~ b ~} c %{ if d }e%{ else }f%{ endif } %{~ for g in h ~} ${g} %{ endfor }"
doc   = <<EOT
  one \n "two" ${three}
%{ if four }
five
%{ endif }
EOT
flush = <<-END
    one

      two
    END
größe-1 = 1
