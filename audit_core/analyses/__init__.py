"""Each analysis turns a `Study` into one `Section`; `registry` lists them."""
