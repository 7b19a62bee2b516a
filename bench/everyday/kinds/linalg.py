"""Matrix products and factorisations."""

from ..row import Library, Row, Size, c64, f16, f32, f64, i32, u8


def rows(size: Size, library: Library) -> list[Row]:
    xp, torch = library.xp, library.torch
    side = size(8192)
    return [
        Row("dot_matrices", [f32(size(2048), size(2048))] * 2, lambda a, b: a @ b),
        Row(
            "matmul_f16",
            [f16(size(4096, 8), size(1024, 8)), f16(size(1024, 8), size(4096, 8))],
            lambda a, b: a @ b,
        ),
        Row(
            "matmul_c64",
            [c64(size(1000), size(1000)), c64(size(1000), size(1000))],
            lambda a, b: a @ b,
        ),
        Row(
            "matmul_small_f64",
            [f64(size(64), size(64)), f64(size(64), size(64))],
            lambda a, b: a @ b,
        ),
        Row("matmul_thin", [f32(size(10**7), 3), f32(3, 3)], lambda a, b: a @ b),
        Row(
            "matmul_stack_4x4", [f32(size(10**6), 4, 4), f32(size(10**6), 4, 4)], lambda a, b: a @ b
        ),
        Row(
            "matmul_stack_64",
            [f32(size(2000), 64, 64), f32(size(2000), 64, 64)],
            lambda a, b: a @ b,
        ),
        Row("matrix_vector", [f32(side, side), f32(side)], lambda a, b: a @ b),
        Row("vector_matrix_f64", [f64(side), f64(side, side)], lambda a, b: a @ b),
        Row("gram_thin", [f32(size(2**22), 8).signed()], lambda a: a.T @ a),
        Row(
            "converted_matrix_vector",
            [u8(side, side), f32(side)],
            lambda a, x: (a.astype("float32") / 255) @ x,
            torch=lambda a, x: (a / 255) @ x,
        ),
        Row(
            "matmul_i32",
            [i32(size(1000), size(1000))] * 2,
            lambda a, b: a @ b,
            torch=lambda a, b: (a.double() @ b.double()).int(),
            inexact="PyTorch multiplies in double, which neither wraps nor holds every sum",
        ),
        Row(
            "solve_stack_4x4",
            [f32(size(10**4), 4, 4).dominant(), f32(size(10**4), 4, 1)],
            lambda a, b: xp.linalg.solve(a, b),
        ),
        Row(
            "solve_f64",
            [f64(size(1000), size(1000)).dominant(), f64(size(1000), 10)],
            lambda a, b: xp.linalg.solve(a, b),
        ),
        Row("inv_stack_3x3", [f32(size(10**5), 3, 3).dominant()], lambda a: xp.linalg.inv(a)),
        Row("inv_stack_32_f64", [f64(size(1000), 32, 32).dominant()], lambda a: xp.linalg.inv(a)),
        Row("inv", [f32(size(500), size(500)).dominant()], lambda a: xp.linalg.inv(a)),
        Row("det_stack_3x3", [f64(size(10**5), 3, 3).dominant()], lambda a: xp.linalg.det(a)),
        Row(
            "cholesky_stack_8", [f32(size(10**4), 8, 8).dominant()], lambda a: xp.linalg.cholesky(a)
        ),
        Row(
            "cholesky_f64",
            [f64(size(2000), size(2000)).dominant()],
            lambda a: xp.linalg.cholesky(a),
        ),
        Row("eigvalsh", [f32(size(300), size(300)).dominant()], lambda a: xp.linalg.eigvalsh(a)),
        Row(
            "slogdet_stack_16",
            [f32(size(5000), 16, 16).dominant()],
            lambda a: tuple(xp.linalg.slogdet(a)),
        ),
        Row(
            "qr_stack_4x4",
            [f32(size(1000), 4, 4).dominant()],
            lambda a: tuple(xp.linalg.qr(a)),
            compare="magnitudes",
            tolerance=1e-3,
        ),
        Row(
            "qr_tall",
            [f32(size(10**4), size(64)).signed()],
            lambda a: tuple(xp.linalg.qr(a)),
            compare="magnitudes",
            tolerance=1e-3,
        ),
        Row(
            "svd_stack_4x4",
            [f32(size(1000), 4, 4).signed()],
            lambda a: tuple(xp.linalg.svd(a)),
            compare="magnitudes",
            tolerance=1e-3,
        ),
        Row(
            "eigh_stack_3x3",
            [f32(size(1000), 3, 3).signed()],
            lambda a: tuple(xp.linalg.eigh(a)),
            compare="magnitudes",
            tolerance=1e-3,
        ),
        Row(
            "eigh_f64",
            [f64(size(256), size(256)).signed()],
            lambda a: tuple(xp.linalg.eigh(a)),
            compare="magnitudes",
            tolerance=1e-6,
        ),
        Row("dot_thin", [f32(size(10**7), 3), f32(3, 3)], lambda a, b: a @ b),
        Row(
            "matmul_stack_16",
            [f32(size(50000), 16, 16), f32(size(50000), 16, 16)],
            lambda a, b: a @ b,
        ),
        Row("shifted_thin", [f32(size(10**7), 3), f32(3, 3)], lambda a, b: (a - 0.5) @ b),
        Row(
            "solve_stack_32",
            [f32(size(5000), 32, 32).dominant(), f32(size(5000), 32, 1)],
            lambda a, b: xp.linalg.solve(a, b),
        ),
        Row(
            "solve_stack_64_f64",
            [f64(size(1000), 64, 64).dominant(), f64(size(1000), 64, 4)],
            lambda a, b: xp.linalg.solve(a, b),
        ),
        Row(
            "solve_stack_200",
            [f32(size(50), 200, 200).dominant(), f32(size(50), 200, 1)],
            lambda a, b: xp.linalg.solve(a, b),
        ),
        Row("inv_stack_64", [f32(size(1000), 64, 64).dominant()], lambda a: xp.linalg.inv(a)),
        Row("det_stack_32", [f64(size(5000), 32, 32).dominant()], lambda a: xp.linalg.det(a)),
        Row(
            "cholesky_stack_64",
            [f32(size(2000), 64, 64).dominant()],
            lambda a: xp.linalg.cholesky(a),
        ),
        Row(
            "cholesky_stack_200",
            [f32(size(50), 200, 200).dominant()],
            lambda a: xp.linalg.cholesky(a),
        ),
        Row(
            "eigvalsh_stack_24",
            [f32(size(2000), 24, 24).dominant()],
            lambda a: xp.linalg.eigvalsh(a),
        ),
        Row(
            "eigvalsh_stack_64", [f32(size(30), 64, 64).dominant()], lambda a: xp.linalg.eigvalsh(a)
        ),
        Row(
            "eigvalsh_stack_200",
            [f32(size(10), 200, 200).dominant()],
            lambda a: xp.linalg.eigvalsh(a),
        ),
        Row(
            "svdvals_stack_32",
            [f32(size(1000), 32, 32).signed()],
            lambda a: xp.linalg.svd(a, compute_uv=False),
            torch=lambda a: torch.linalg.svdvals(a),
            tolerance=1e-3,
        ),
        Row("inv_stack_200", [f32(size(50), 200, 200).dominant()], lambda a: xp.linalg.inv(a)),
        Row("vector_vector", [f32(size(2**24))] * 2, lambda a, b: a @ b),
        Row("eigh_stack_64", [f32(size(100), 64, 64).signed()], lambda a: xp.linalg.eigh(a)[0]),
        Row(
            "svd_100",
            [f32(size(100), size(100)).signed()],
            lambda a: xp.linalg.svd(a)[1],
            tolerance=1e-3,
        ),
        Row("svd_400_f64", [f64(size(400), size(400)).signed()], lambda a: xp.linalg.svd(a)[1]),
        Row(
            "svdvals",
            [f32(size(500), size(200)).signed()],
            lambda a: xp.linalg.svd(a, compute_uv=False),
            torch=lambda a: torch.linalg.svdvals(a),
            tolerance=1e-3,
        ),
    ]
