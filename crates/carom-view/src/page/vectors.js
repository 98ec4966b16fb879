// Arithmetic on vectors, and on quaternions as x, y, z, w.

/** @param {number[]} a @param {number[]} b @param {number} factor Of `b`. */
function add(a, b, factor = 1) {
  return a.map((part, axis) => part + factor * b[axis]);
}

/** @param {number[]} a @param {number[]} b */
function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {number[]} a @param {number[]} b */
function cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** @param {number[]} vector */
function unit(vector) {
  const length = Math.hypot(...vector);
  return vector.map((part) => part / length);
}

/** @param {number[]} rotation @param {number[]} vector */
function turn(rotation, vector) {
  return add(vector, cross(rotation, add(cross(rotation, vector), vector, rotation[3])), 2);
}

/** @param {number[]} values @param {number} share */
function quantile(values, share) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  return sorted[Math.round(share * (sorted.length - 1))] ?? 0;
}
