// Serves an exported folder to headless Chromium: node draw.js FOLDER [SHOTS]
// With SHOTS, as JSON, it draws each through wang.js into N.png there. Without, it saves index.html as page.png.
import { chromium } from 'playwright-core';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const [folder, shots] = process.argv.slice(2);
const server = createServer(async (request, response) => {
  const type = { '.html': 'text/html', '.js': 'text/javascript' }[extname(request.url)] ?? 'image/png';
  const body = await readFile(join(folder, request.url)).catch(() => null);
  response.writeHead(body ? 200 : 404, { 'content-type': type }).end(body);
});
await new Promise((listening) => server.listen(0, '127.0.0.1', listening));

const args = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-background-networking', '--disable-component-update'];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
const page = await browser.newPage({ viewport: shots ? { width: 64, height: 64 } : { width: 800, height: 450 } });
const fail = (message) => { console.error(message); process.exit(1); };
page.on('pageerror', fail);
page.on('console', (message) => message.type() === 'error' && fail(message.text()));
// The page's own version of three.js, from npm in place of the network.
const { version } = JSON.parse(await readFile(new URL('node_modules/three/package.json', import.meta.url)));
await page.route(`https://*/npm/three@${version}/**`, (route) => {
  const file = new URL(`node_modules/three${route.request().url().split(version)[1]}`, import.meta.url);
  return route.fulfill({ path: fileURLToPath(file), headers: { 'access-control-allow-origin': '*' } });
});
await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
await page.getByText('Drag to move').waitFor({ timeout: 120_000 });

async function draw({ size, position, lookAt, fov, toSun, isLit, isWall }) {
  const [THREE, own, other] = await Promise.all([import('three'), import('./wang.js'), import('./other/wang.js')]);
  const material = new THREE.MeshStandardMaterial({ metalness: +!isLit });
  // Highlights differ from engine to engine, so the picture is of diffuse light with none taken for them, or else of the grey maps.
  const shown = isLit ? 'totalDiffuse / wang1.color' : 'vec3(roughnessFactor, wang.height, metalnessFactor)';
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader
      .replace('#include <lights_physical_fragment>', '$&\nmaterial.specularColor = material.specularColorBlended = vec3(material.specularF90 = 0.0);')
      .replace('#include <opaque_fragment>', `gl_FragColor = vec4(${shown}, 1);`);
  };
  // The other set is so small that it is all its mean colour, which is divided out above.
  await other.applyWangTiles(material, { size: 1e-4, variation: 0 });
  await own.applyWangTiles(material, { variation: +isLit, mapping: isWall ? 'triplanar' : 'world' });
  material.defines.IS_LIT = +isLit;
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(200, 200, 67, 67).rotateX(-Math.PI / 2), material);
  ground.position.set(position[0], 0, position[2]);
  const sun = new THREE.DirectionalLight(0xffffff, Math.PI);
  sun.position.set(...toSun);
  const camera = new THREE.PerspectiveCamera(fov, size[0] / size[1], 0.05, 500);
  camera.position.set(...position);
  camera.lookAt(...lookAt);
  const renderer = (window.testRenderer ??= new THREE.WebGLRenderer());
  renderer.setSize(...size);
  const all = new THREE.Group().add(ground, sun, camera).rotateX(isWall ? Math.PI / 2 : 0);
  renderer.render(new THREE.Scene().add(all, new THREE.AmbientLight(0xffffff, Math.PI / 2)), camera);
  return renderer.domElement.toDataURL().split(',')[1];
}

for (const [number, shot] of JSON.parse(shots ?? '[]').entries()) {
  await writeFile(join(folder, `${number}.png`), await page.evaluate(draw, shot), 'base64');
}
if (!shots) await page.screenshot({ path: join(folder, 'page.png'), timeout: 120_000 });
await browser.close();
server.close();
