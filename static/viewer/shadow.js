// A contact shadow: the model's nearness to the floor, seen from below and blurred.

import * as THREE from "three";
import { FullScreenQuad } from "three/addons/postprocessing/Pass.js";
import { HorizontalBlurShader } from "three/addons/shaders/HorizontalBlurShader.js";
import { VerticalBlurShader } from "three/addons/shaders/VerticalBlurShader.js";

export const CASTS_SHADOW = 1;

const RESOLUTION_PX = 192;

// In shares of the model's diagonal.
const REACH = 0.45;
const MARGIN = 0.3;
const BLUR_STEPS = [0.022, 0.008];

const nearness = new THREE.MeshDepthMaterial({ side: THREE.DoubleSide });
const blurAcross = new THREE.ShaderMaterial(HorizontalBlurShader);
const blurAlong = new THREE.ShaderMaterial(VerticalBlurShader);
const [acrossPass, alongPass] = [blurAcross, blurAlong].map((material) => new FullScreenQuad(material));

export class ContactShadow {
  #picture = new THREE.WebGLRenderTarget(RESOLUTION_PX, RESOLUTION_PX);
  #scratch = new THREE.WebGLRenderTarget(RESOLUTION_PX, RESOLUTION_PX);

  floor = new THREE.Mesh(
    new THREE.PlaneGeometry().rotateX(Math.PI / 2),
    new THREE.MeshBasicMaterial({
      color: 0x000000,
      alphaMap: this.#picture.texture,
      opacity: 0.42,
      transparent: true,
      depthWrite: false,
      side: THREE.BackSide,
    }),
  );

  /**
   * @param {THREE.WebGLRenderer} renderer
   * @param {THREE.Scene} scene
   * @param {THREE.Box3} authored The model's bounds as authored, which fix the floor's height.
   * @param {THREE.Box3} posed
   */
  update(renderer, scene, authored, posed) {
    this.floor.visible = !posed.isEmpty();
    if (!this.floor.visible) return;
    const diagonal = authored.min.distanceTo(authored.max);
    const size = posed.getSize(new THREE.Vector3());
    const half = Math.max(size.x, size.z) / 2 + MARGIN * diagonal;
    posed.getCenter(this.floor.position).setY(authored.min.y - diagonal / 500);
    this.floor.scale.setScalar(2 * half);
    this.floor.renderOrder = -1;

    const camera = new THREE.OrthographicCamera(-half, half, half, -half, 0, REACH * diagonal);
    camera.position.copy(this.floor.position);
    camera.rotation.x = Math.PI / 2;
    camera.layers.set(CASTS_SHADOW);
    scene.overrideMaterial = nearness;
    renderer.setRenderTarget(this.#picture);
    renderer.render(scene, camera);
    scene.overrideMaterial = null;

    blurAcross.uniforms.tDiffuse.value = this.#picture.texture;
    blurAlong.uniforms.tDiffuse.value = this.#scratch.texture;
    for (const step of BLUR_STEPS) {
      blurAcross.uniforms.h.value = (step * diagonal) / (2 * half);
      blurAlong.uniforms.v.value = blurAcross.uniforms.h.value;
      renderer.setRenderTarget(this.#scratch);
      acrossPass.render(renderer);
      renderer.setRenderTarget(this.#picture);
      alongPass.render(renderer);
    }
    renderer.setRenderTarget(null);
  }
}
