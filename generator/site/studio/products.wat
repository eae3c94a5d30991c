;; The networks' matrix product in WebAssembly's vector instructions, since the browser's NumPy has
;; no BLAS. It works in Python's own memory, on float32 arrays in C order:
;;
;;   outputs[row, unit] = sum over i of inputs[row, i] * weights[unit, i]
;;
;; `width`, the length of that sum, is a positive multiple of 4. Four rows and two units are summed
;; at a time, in registers. A block that overhangs the edge repeats the last row or unit.
(module
  (import "python" "memory" (memory 0))

  ;; Counts `step` on from `index`, but no further than the last of `count`.
  (func $within (param $index i32) (param $step i32) (param $count i32) (result i32)
    (local.set $index (i32.add (local.get $index) (local.get $step)))
    (select (local.get $index) (i32.sub (local.get $count) (i32.const 1))
      (i32.lt_u (local.get $index) (local.get $count))))

  ;; Gives the address of a matrix's row.
  (func $row (param $matrix i32) (param $index i32) (param $width i32) (result i32)
    (i32.add (local.get $matrix) (i32.shl (i32.mul (local.get $index) (local.get $width)) (i32.const 2))))

  ;; Stores the total of four lanes in a row of the outputs.
  (func $store (param $row i32) (param $unit i32) (param $sum v128)
    (f32.store (i32.add (local.get $row) (i32.shl (local.get $unit) (i32.const 2)))
      (f32.add (f32.add (f32x4.extract_lane 0 (local.get $sum)) (f32x4.extract_lane 1 (local.get $sum)))
        (f32.add (f32x4.extract_lane 2 (local.get $sum)) (f32x4.extract_lane 3 (local.get $sum))))))

  (func (export "product")
    (param $inputs i32) (param $weights i32) (param $outputs i32)
    (param $rows i32) (param $units i32) (param $width i32)
    (local $row i32) (local $unit i32) (local $next i32) (local $at i32)
    (local $in0 i32) (local $in1 i32) (local $in2 i32) (local $in3 i32)
    (local $out0 i32) (local $out1 i32) (local $out2 i32) (local $out3 i32)
    (local $first i32) (local $second i32) (local $x v128) (local $a v128) (local $b v128)
    (local $a0 v128) (local $a1 v128) (local $a2 v128) (local $a3 v128)
    (local $b0 v128) (local $b1 v128) (local $b2 v128) (local $b3 v128)
    (loop $each_four_rows
      (local.set $next (call $within (local.get $row) (i32.const 0) (local.get $rows)))
      (local.set $in0 (call $row (local.get $inputs) (local.get $next) (local.get $width)))
      (local.set $out0 (call $row (local.get $outputs) (local.get $next) (local.get $units)))
      (local.set $next (call $within (local.get $row) (i32.const 1) (local.get $rows)))
      (local.set $in1 (call $row (local.get $inputs) (local.get $next) (local.get $width)))
      (local.set $out1 (call $row (local.get $outputs) (local.get $next) (local.get $units)))
      (local.set $next (call $within (local.get $row) (i32.const 2) (local.get $rows)))
      (local.set $in2 (call $row (local.get $inputs) (local.get $next) (local.get $width)))
      (local.set $out2 (call $row (local.get $outputs) (local.get $next) (local.get $units)))
      (local.set $next (call $within (local.get $row) (i32.const 3) (local.get $rows)))
      (local.set $in3 (call $row (local.get $inputs) (local.get $next) (local.get $width)))
      (local.set $out3 (call $row (local.get $outputs) (local.get $next) (local.get $units)))
      (local.set $unit (i32.const 0))
      (loop $each_two_units
        (local.set $next (call $within (local.get $unit) (i32.const 1) (local.get $units)))
        (local.set $first (call $row (local.get $weights) (local.get $unit) (local.get $width)))
        (local.set $second (call $row (local.get $weights) (local.get $next) (local.get $width)))
        (local.set $a0 (local.tee $a1 (local.tee $a2 (local.tee $a3 (v128.const i32x4 0 0 0 0)))))
        (local.set $b0 (local.tee $b1 (local.tee $b2 (local.tee $b3 (v128.const i32x4 0 0 0 0)))))
        (local.set $at (i32.const 0))
        (loop $each_four_terms
          (local.set $a (v128.load (i32.add (local.get $first) (local.get $at))))
          (local.set $b (v128.load (i32.add (local.get $second) (local.get $at))))
          (local.set $x (v128.load (i32.add (local.get $in0) (local.get $at))))
          (local.set $a0 (f32x4.add (local.get $a0) (f32x4.mul (local.get $x) (local.get $a))))
          (local.set $b0 (f32x4.add (local.get $b0) (f32x4.mul (local.get $x) (local.get $b))))
          (local.set $x (v128.load (i32.add (local.get $in1) (local.get $at))))
          (local.set $a1 (f32x4.add (local.get $a1) (f32x4.mul (local.get $x) (local.get $a))))
          (local.set $b1 (f32x4.add (local.get $b1) (f32x4.mul (local.get $x) (local.get $b))))
          (local.set $x (v128.load (i32.add (local.get $in2) (local.get $at))))
          (local.set $a2 (f32x4.add (local.get $a2) (f32x4.mul (local.get $x) (local.get $a))))
          (local.set $b2 (f32x4.add (local.get $b2) (f32x4.mul (local.get $x) (local.get $b))))
          (local.set $x (v128.load (i32.add (local.get $in3) (local.get $at))))
          (local.set $a3 (f32x4.add (local.get $a3) (f32x4.mul (local.get $x) (local.get $a))))
          (local.set $b3 (f32x4.add (local.get $b3) (f32x4.mul (local.get $x) (local.get $b))))
          (local.set $at (i32.add (local.get $at) (i32.const 16)))
          (br_if $each_four_terms (i32.lt_u (local.get $at) (i32.shl (local.get $width) (i32.const 2)))))
        (call $store (local.get $out0) (local.get $unit) (local.get $a0))
        (call $store (local.get $out0) (local.get $next) (local.get $b0))
        (call $store (local.get $out1) (local.get $unit) (local.get $a1))
        (call $store (local.get $out1) (local.get $next) (local.get $b1))
        (call $store (local.get $out2) (local.get $unit) (local.get $a2))
        (call $store (local.get $out2) (local.get $next) (local.get $b2))
        (call $store (local.get $out3) (local.get $unit) (local.get $a3))
        (call $store (local.get $out3) (local.get $next) (local.get $b3))
        (local.set $unit (i32.add (local.get $unit) (i32.const 2)))
        (br_if $each_two_units (i32.lt_u (local.get $unit) (local.get $units))))
      (local.set $row (i32.add (local.get $row) (i32.const 4)))
      (br_if $each_four_rows (i32.lt_u (local.get $row) (local.get $rows))))))
