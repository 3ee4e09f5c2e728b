"""Materials, textures and images, each written once however many meshes use it."""

from functools import cache

import numpy as np
import pygltflib as gltf

from grading.gltf.document import Document, append
from grading.scene.materials import Image, Material, Texture

_WRAPS = {"repeat": gltf.REPEAT, "mirror": gltf.MIRRORED_REPEAT, "clamp": gltf.CLAMP_TO_EDGE}
_DEFAULT_IOR = 1.5


class MaterialWriter:
    def __init__(self, document: Document, images: tuple[Image, ...]) -> None:
        self._document = document
        self._images = images
        self.index = cache(self._add_material)
        self._texture_index = cache(self._add_texture)
        self._image_index = cache(self._add_image)
        self._sampler_index = cache(self._add_sampler)

    def _add_material(self, material: Material, double_sided: bool, translucent_points: bool) -> int:
        surface = gltf.PbrMetallicRoughness(
            baseColorFactor=[*material.base_colour, material.opacity],
            baseColorTexture=self._use(material.base_colour_texture, gltf.TextureInfo),
            metallicFactor=material.metallic,
            roughnessFactor=material.roughness,
            metallicRoughnessTexture=self._use(material.metallic_roughness_texture, gltf.TextureInfo),
        )
        emissive_strength = max(1.0, *material.emissive)
        translucent = material.opacity < 1 or material.opacity_textured or translucent_points
        alpha_mode = gltf.MASK if material.opacity_threshold else gltf.BLEND if translucent else None
        written = gltf.Material(
            name=material.path,
            pbrMetallicRoughness=surface,
            normalTexture=self._use(material.normal_texture, gltf.NormalMaterialTexture),
            occlusionTexture=self._use(material.occlusion_texture, gltf.OcclusionTextureInfo),
            emissiveTexture=self._use(material.emissive_texture, gltf.TextureInfo),
            emissiveFactor=[channel / emissive_strength for channel in material.emissive],
            alphaMode=alpha_mode,
            alphaCutoff=material.opacity_threshold or None,
            doubleSided=double_sided or None,
            extensions=_extensions(material, emissive_strength),
        )
        for name in written.extensions:
            self._document.use_extension(name)
        return append(self._document.root.materials, written)

    def _use(self, texture: Texture | None, kind: type) -> object:
        if texture is None:
            return None
        use = kind(index=self._texture_index(texture.image, texture.wrap), texCoord=None)
        if (texture.scale, texture.rotation_rad, texture.translation) != ((1, 1), 0, (0, 0)):
            # glTF's origin is the top left. Flipping V before and after moves only the offset.
            u, v = texture.lookup(np.array([0.0, 1.0])).tolist()
            transform = {"offset": [u, 1 - v], "rotation": texture.rotation_rad, "scale": texture.scale}
            use.extensions = {"KHR_texture_transform": transform}
            self._document.use_extension("KHR_texture_transform")
        return use

    def _add_texture(self, image: int, wrap: tuple[str, str]) -> int:
        texture = gltf.Texture(source=self._image_index(image), sampler=self._sampler_index(wrap))
        return append(self._document.root.textures, texture)

    def _add_image(self, index: int) -> int:
        image = self._images[index]
        written = gltf.Image(bufferView=self._document.add_view(image.data), mimeType=image.media_type)
        return append(self._document.root.images, written)

    def _add_sampler(self, wrap: tuple[str, str]) -> int:
        sampler = gltf.Sampler(
            magFilter=gltf.LINEAR,
            minFilter=gltf.LINEAR_MIPMAP_LINEAR,
            wrapS=_WRAPS[wrap[0]],
            wrapT=_WRAPS[wrap[1]],
        )
        return append(self._document.root.samplers, sampler)


def _extensions(material: Material, emissive_strength: float) -> dict[str, object]:
    extensions: dict[str, object] = {}
    if emissive_strength > 1:
        extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": emissive_strength}
    if material.clearcoat:
        extensions["KHR_materials_clearcoat"] = {
            "clearcoatFactor": material.clearcoat,
            "clearcoatRoughnessFactor": material.clearcoat_roughness,
        }
    if material.specular_colour is not None:
        # The factor multiplies the reflectance that the default index of refraction gives.
        reflectance = ((_DEFAULT_IOR - 1) / (_DEFAULT_IOR + 1)) ** 2
        factor = [channel / reflectance for channel in material.specular_colour]
        extensions["KHR_materials_specular"] = {"specularColorFactor": factor}
    elif material.ior != _DEFAULT_IOR:
        extensions["KHR_materials_ior"] = {"ior": material.ior}
    return extensions
