// three.js builds a scene of meshes, animates it, and in each frame culls it and picks objects with rays.
library({
  input({ random }) {
    const point = () => random.list(3, () => (random.int(4001) - 2000) / 101);
    return {
      bodies: random.list(300, () => ({ position: point(), shape: random.int(3), detail: 8 + random.int(10) })),
      frames: random.list(680, () => random.list(8, () => random.list(2, () => (random.int(2001) - 1000) / 1013))),
    };
  },
  run({ bodies, frames }, { require, emit }) {
    const THREE = require("three/build/three.cjs");
    const shapes = [
      (detail) => new THREE.SphereGeometry(1.5, detail, detail),
      (detail) => new THREE.TorusKnotGeometry(1, 0.3, detail * 3, 6),
      (detail) => new THREE.CylinderGeometry(1, 1.5, 2, detail, 4),
    ];
    const scene = new THREE.Scene();
    for (const [index, { position, shape, detail }] of bodies.entries()) {
      const mesh = new THREE.Mesh(shapes[shape](detail), new THREE.MeshBasicMaterial());
      mesh.position.fromArray(position);
      mesh.userData.index = index;
      scene.add(mesh);
    }
    const camera = new THREE.PerspectiveCamera(50, 1.5, 0.1, 100);
    camera.position.z = 40;
    camera.updateMatrixWorld();
    const view = new THREE.Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    const frustum = new THREE.Frustum().setFromProjectionMatrix(view);
    const raycaster = new THREE.Raycaster();
    for (const pointers of frames) {
      scene.traverse((object) => object.rotateY(0.05).rotateX(0.02));
      scene.updateMatrixWorld();
      emit(scene.children.filter((mesh) => frustum.intersectsObject(mesh)).length);
      for (const [x, y] of pointers) {
        raycaster.setFromCamera(new THREE.Vector2(x, y), camera);
        emit(raycaster.intersectObject(scene).map(({ object, faceIndex }) => [object.userData.index, faceIndex]));
      }
    }
  },
});
