// Compiles HLSL files with FXC, as wgpu does: fxc.exe FILE...
// The first line of each is a comment with its profile and its entry point. d3dcompiler_47.dll must be
// beside the program.

#include <d3dcompiler.h>
#include <stdio.h>

static char text[1 << 22];

int main(int count, char **paths) {
    pD3DCompile compile = (pD3DCompile)GetProcAddress(LoadLibraryA("d3dcompiler_47.dll"), "D3DCompile");
    if (!compile) {
        fprintf(stderr, "d3dcompiler_47.dll cannot be loaded\n");
        return 1;
    }
    int refused = 0;
    for (int nth = 1; nth < count; nth++) {
        FILE *file = fopen(paths[nth], "rb");
        size_t length = file ? fread(text, 1, sizeof text - 1, file) : 0;
        text[length] = 0;
        char profile[16], entry_point[128];
        if (sscanf(text, "// %15s %127s", profile, entry_point) != 2) {
            fprintf(stderr, "%s cannot be read\n", paths[nth]);
            return 1;
        }
        fclose(file);

        ID3DBlob *code = NULL, *errors = NULL;
        ULONGLONG start = GetTickCount64();
        HRESULT result = compile(text, length, paths[nth], NULL, NULL, entry_point, profile,
                                 D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &errors);
        printf("%s %5.1f s %s\n", FAILED(result) ? "REFUSED" : "ok", (GetTickCount64() - start) / 1e3, paths[nth]);
        if (FAILED(result)) {
            printf("%s\n", errors ? (char *)errors->lpVtbl->GetBufferPointer(errors) : "FXC gave no reason");
            refused++;
        }
        fflush(stdout);
    }
    return refused > 0;
}
