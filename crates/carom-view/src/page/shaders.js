// The programs. Points are taken relative to the eye, which keeps their precision far from the origin.

/** Bodies in each row of the texture of poses. */
const POSES_ACROSS = 512;

const SOLID_VERTEX = `
uniform mat4 projection;
uniform vec3 eye;
uniform highp sampler2D poses;
uniform float frame, horizon;
uniform int roles;
uniform bool visuals;
layout(location = 0) in vec3 corner;
layout(location = 1) in vec4 life;
layout(location = 2) in vec4 place;
layout(location = 3) in vec4 rotation;
layout(location = 4) in vec4 size;
// A visual's colour, and then whether the body has visuals.
layout(location = 5) in vec4 look;
out vec3 seen, local, curve;
flat out vec3 tint;
flat out ivec4 facts;

vec3 turn(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

void main() {
  int body = int(life.x), role = int(life.w), solid = int(place.w);
  ivec2 texel = ivec2(2 * (body % ${POSES_ACROSS}), body / ${POSES_ACROSS});
  vec4 origin = texelFetch(poses, texel, 0), attitude = normalize(texelFetch(poses, texel + ivec2(1, 0), 0));
  local = corner * size.xyz + vec3(0.0, sign(corner.y) * size.w, 0.0);
  if (solid == ${PLANE}) {
    vec3 u = normalize(cross(size.xyz, abs(size.x) > 0.5 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    vec3 eyeHere = turn(rotation * vec4(-1, -1, -1, 1), turn(attitude * vec4(-1, -1, -1, 1), eye - origin.xyz) - place.xyz);
    local = eyeHere - size.xyz * dot(eyeHere, size.xyz) + horizon * (corner.x * u + corner.z * cross(u, size.xyz));
  }
  curve = turn(attitude, turn(rotation, solid == ${CYLINDER} ? corner * vec3(1, 0, 1) : corner));
  seen = origin.xyz - eye + turn(attitude, place.xyz + turn(rotation, local));
  facts = ivec4(body, role, solid, origin.w);
  tint = look.rgb;
  bool hidden = role == ${VISUAL} ? !visuals : visuals && look.w > 0.0 && role != ${TRIGGER};
  bool shown = !hidden && frame >= life.y && frame < life.z && facts.w != ${GONE} && (roles >> role & 1) == 1;
  gl_Position = shown ? projection * vec4(seen, 1.0) : vec4(2, 2, 2, 1);
}`;

const SOLID_FRAGMENT = `
uniform float opacity, horizon, tile;
uniform int chosen;
uniform bool picking;
uniform mat3 upright;
in vec3 seen, local, curve;
flat in vec3 tint;
flat in ivec4 facts;
out vec4 colour;

void main() {
  int body = facts.x, role = facts.y, solid = facts.z;
  vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
  if (solid == ${CAPSULE} || solid == ${CYLINDER} && dot(normal, curve) > 0.5) normal = normalize(curve);
  float hue = fract(float(body) * 0.618034);
  vec3 paints[5] = vec3[](vec3(0.54, 0.58, 0.64), vec3(0.6, 0.5, 0.85), vec3(0.9, 0.48 + 0.26 * hue, 0.24 + 0.16 * hue), vec3(0.3, 0.9, 0.55), 0.1 + 0.9 * tint);
  vec3 paint = role == 2 && facts.w == 1 ? vec3(0.28, 0.38, 0.55) : paints[role];
  // Quarters show a round shape's spin, and tiles a plane's distance.
  if (solid == ${CAPSULE} || solid == ${CYLINDER}) paint *= local.x * local.z > 0.0 ? 1.0 : 0.86;
  vec3 cell = floor(local / tile + 0.5);
  if (solid == ${PLANE}) paint *= 0.62 + 0.06 * mod(cell.x + cell.y + cell.z, 2.0);
  if (body == chosen && role != 0) paint = mix(paint, role == ${VISUAL} ? vec3(1, 0.75, 0.4) : vec3(1), 0.6);
  vec3 facing = normal * upright;
  float light = 0.4 + 0.12 * facing.y + 0.45 * max(dot(facing, vec3(0.35, 0.8, 0.49)), 0.0) + 0.12 * dot(normal, -normalize(seen));
  colour = vec4(mix(paint * light, vec3(0.1, 0.115, 0.14), smoothstep(0.03, 0.3, length(seen) / horizon)), opacity);
  if (picking) colour = vec4(vec3((ivec3(body + 1) >> ivec3(0, 8, 16)) & 255) / 255.0, 1.0);
}`;

const MARK_VERTEX = `
uniform mat4 projection;
uniform vec3 eye;
uniform float dot;
layout(location = 0) in vec3 position;
void main() {
  gl_Position = projection * vec4(position - eye, 1.0);
  gl_PointSize = dot;
}`;

const MARK_FRAGMENT = `
uniform vec3 paint;
out vec4 colour;
void main() { colour = vec4(paint, 1.0); }`;

class Program {
  /** @param {WebGL2RenderingContext} gl @param {string} vertex @param {string} fragment */
  constructor(gl, vertex, fragment) {
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [source, kind] of /** @type {const} */ ([[vertex, gl.VERTEX_SHADER], [fragment, gl.FRAGMENT_SHADER]])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, `#version 300 es\nprecision highp float;\nprecision highp int;${source}`);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader) ?? "");
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
  }

  /** @param {string} name */
  uniform(name) {
    return this.gl.getUniformLocation(this.program, name);
  }

  /** @param {Camera} camera */
  use(camera) {
    const { gl } = this;
    gl.useProgram(this.program);
    gl.uniformMatrix4fv(this.uniform("projection"), false, camera.matrix(gl.canvas.width / gl.canvas.height));
    gl.uniform3fv(this.uniform("eye"), camera.eye());
  }
}
