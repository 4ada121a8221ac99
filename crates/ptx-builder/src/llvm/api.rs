//! The part of LLVM's C interface that the builder uses, looked up at run time.

use std::ffi::{c_char, c_int, c_uint, c_void};

use libloading::Library;

/// Any of LLVM's opaque references.
pub type Ref = *mut c_void;
type Text = *const c_char;
type Bool = c_int;

macro_rules! api {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            /// # Safety
            ///
            /// `library` must be LLVM.
            pub unsafe fn new(library: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: the signatures are those of LLVM's headers, and it is never unloaded.
                unsafe { Ok(Self { $($name: *library.get(concat!("LLVM", stringify!($name)).as_bytes())?,)* }) }
            }
        }
    };
}

api! {
    InitializeNVPTXTargetInfo();
    InitializeNVPTXTarget();
    InitializeNVPTXTargetMC();
    InitializeNVPTXAsmPrinter();
    ParseCommandLineOptions(c_int, *const Text, Text);
    InstallFatalErrorHandler(extern "C" fn(Text));
    DisposeMessage(*mut c_char);
    GetErrorMessage(Ref) -> *mut c_char;
    DisposeErrorMessage(*mut c_char);

    ContextCreate() -> Ref;
    ContextDispose(Ref);
    ContextSetDiagnosticHandler(Ref, extern "C" fn(Ref, Ref), Ref);
    GetDiagInfoSeverity(Ref) -> c_int;
    GetDiagInfoDescription(Ref) -> *mut c_char;

    CreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, Text) -> Ref;
    GetBufferStart(Ref) -> *const u8;
    GetBufferSize(Ref) -> usize;
    DisposeMemoryBuffer(Ref);
    ParseBitcodeInContext2(Ref, Ref, *mut Ref) -> Bool;
    GetBitcodeModuleInContext2(Ref, Ref, *mut Ref) -> Bool;
    ParseIRInContext(Ref, Ref, *mut Ref, *mut *mut c_char) -> Bool;
    WriteBitcodeToMemoryBuffer(Ref) -> Ref;
    PrintModuleToString(Ref) -> *mut c_char;
    LinkModules2(Ref, Ref) -> Bool;
    VerifyModule(Ref, c_int, *mut *mut c_char) -> Bool;
    SetTarget(Ref, Text);
    SetModuleDataLayout(Ref, Ref);

    GetTargetFromTriple(Text, *mut Ref, *mut *mut c_char) -> Bool;
    CreateTargetMachine(Ref, Text, Text, Text, c_int, c_int, c_int) -> Ref;
    SetTargetMachineAsmVerbosity(Ref, Bool);
    DisposeTargetMachine(Ref);
    CreateTargetDataLayout(Ref) -> Ref;
    DisposeTargetData(Ref);
    TargetMachineEmitToMemoryBuffer(Ref, Ref, c_int, *mut *mut c_char, *mut Ref) -> Bool;
    CreatePassBuilderOptions() -> Ref;
    PassBuilderOptionsSetLoopVectorization(Ref, Bool);
    PassBuilderOptionsSetLoopInterleaving(Ref, Bool);
    DisposePassBuilderOptions(Ref);
    RunPasses(Ref, Text, Ref, Ref) -> Ref;

    GetFirstFunction(Ref) -> Ref;
    GetNextFunction(Ref) -> Ref;
    GetNamedFunction(Ref, Text) -> Ref;
    AddFunction(Ref, Text, Ref) -> Ref;
    GetFirstGlobal(Ref) -> Ref;
    GetNextGlobal(Ref) -> Ref;
    AddGlobalInAddressSpace(Ref, Ref, Text, c_uint) -> Ref;
    DeleteGlobal(Ref);
    GlobalCopyAllMetadata(Ref, *mut usize) -> Ref;
    ValueMetadataEntriesGetKind(Ref, c_uint) -> c_uint;
    ValueMetadataEntriesGetMetadata(Ref, c_uint) -> Ref;
    DisposeValueMetadataEntries(Ref);
    GlobalSetMetadata(Ref, c_uint, Ref);
    GetMDKindIDInContext(Ref, Text, c_uint) -> c_uint;
    SetMetadata(Ref, c_uint, Ref);
    GetFirstBasicBlock(Ref) -> Ref;
    GetNextBasicBlock(Ref) -> Ref;
    GetFirstInstruction(Ref) -> Ref;
    GetNextInstruction(Ref) -> Ref;

    TypeOf(Ref) -> Ref;
    GlobalGetValueType(Ref) -> Ref;
    Int8TypeInContext(Ref) -> Ref;
    ArrayType2(Ref, u64) -> Ref;
    ConstNull(Ref) -> Ref;
    ConstInt(Ref, u64, Bool) -> Ref;
    ConstStringInContext2(Ref, *const u8, usize, Bool) -> Ref;
    ConstAddrSpaceCast(Ref, Ref) -> Ref;

    GetValueName2(Ref, *mut usize) -> *const u8;
    SetValueName2(Ref, *const u8, usize);
    ReplaceAllUsesWith(Ref, Ref);
    GetFirstUse(Ref) -> Ref;
    GetNumOperands(Ref) -> c_int;
    GetOperand(Ref, c_uint) -> Ref;
    SetOperand(Ref, c_uint, Ref);
    IsAGlobalValue(Ref) -> Ref;
    IsAGlobalVariable(Ref) -> Ref;
    IsAConstantDataArray(Ref) -> Ref;
    IsAConstantStruct(Ref) -> Ref;
    IsACallInst(Ref) -> Ref;
    IsAFunction(Ref) -> Ref;
    IsAInlineAsm(Ref) -> Ref;
    IsConstantString(Ref) -> Bool;
    GetAsString(Ref, *mut usize) -> *const u8;

    IsDeclaration(Ref) -> Bool;
    GetLinkage(Ref) -> c_int;
    SetLinkage(Ref, c_int);
    SetVisibility(Ref, c_int);
    GetSection(Ref) -> Text;
    GetAlignment(Ref) -> c_uint;
    SetAlignment(Ref, c_uint);
    GetInitializer(Ref) -> Ref;
    SetInitializer(Ref, Ref);
    SetGlobalConstant(Ref, Bool);
    SetUnnamedAddress(Ref, c_int);
    SetExternallyInitialized(Ref, Bool);
    CountParams(Ref) -> c_uint;
    SetFunctionCallConv(Ref, c_uint);

    GetEnumAttributeKindForName(*const u8, usize) -> c_uint;
    CreateEnumAttribute(Ref, c_uint, u64) -> Ref;
    CreateTypeAttribute(Ref, c_uint, Ref) -> Ref;
    CreateStringAttribute(Ref, *const u8, c_uint, *const u8, c_uint) -> Ref;
    GetEnumAttributeAtIndex(Ref, c_uint, c_uint) -> Ref;
    AddAttributeAtIndex(Ref, c_uint, Ref);
    RemoveEnumAttributeAtIndex(Ref, c_uint, c_uint);
    RemoveStringAttributeAtIndex(Ref, c_uint, *const u8, c_uint);
    AddCallSiteAttribute(Ref, c_uint, Ref);
    RemoveCallSiteEnumAttribute(Ref, c_uint, c_uint);

    GetInstructionOpcode(Ref) -> c_int;
    GetCalledValue(Ref) -> Ref;
    GetInlineAsmHasSideEffects(Ref) -> Bool;
    GetFastMathFlags(Ref) -> c_uint;
    SetFastMathFlags(Ref, c_uint);

    IsAConstantInt(Ref) -> Ref;
    ConstIntGetZExtValue(Ref) -> u64;
    GetCallSiteEnumAttribute(Ref, c_uint, c_uint) -> Ref;
    GetEnumAttributeValue(Ref) -> u64;
    Int32TypeInContext(Ref) -> Ref;
    VectorType(Ref, c_uint) -> Ref;
    CreateBuilderInContext(Ref) -> Ref;
    PositionBuilderBefore(Ref, Ref);
    BuildInBoundsGEP2(Ref, Ref, Ref, *const Ref, c_uint, Text) -> Ref;
    BuildLoad2(Ref, Ref, Ref, Text) -> Ref;
    BuildStore(Ref, Ref, Ref) -> Ref;
    DisposeBuilder(Ref);
    InstructionEraseFromParent(Ref);

    IsAInstruction(Ref) -> Ref;
    IsAConstantExpr(Ref) -> Ref;
    IsAArgument(Ref) -> Ref;
    IsUndef(Ref) -> Bool;
    IsGlobalConstant(Ref) -> Bool;
    GetConstOpcode(Ref) -> c_int;
    GetParam(Ref, c_uint) -> Ref;
    GetParamParent(Ref) -> Ref;
    GetFunctionCallConv(Ref) -> c_uint;
    GetNextUse(Ref) -> Ref;
    GetUser(Ref) -> Ref;
    GetPointerAddressSpace(Ref) -> c_uint;
    GetBasicBlockTerminator(Ref) -> Ref;
    GetNumSuccessors(Ref) -> c_uint;
    GetSuccessor(Ref, c_uint) -> Ref;
    GetInstructionParent(Ref) -> Ref;
    GetInlineAsmAsmString(Ref, *mut usize) -> *const u8;
    CloneModule(Ref) -> Ref;

    GetModuleDataLayout(Ref) -> Ref;
    ABISizeOfType(Ref, Ref) -> u64;
    GetGEPSourceElementType(Ref) -> Ref;
    GetIsDisjoint(Ref) -> Bool;
    Int64TypeInContext(Ref) -> Ref;
    BuildBinOp(Ref, c_int, Ref, Ref, Text) -> Ref;
    BuildGEP2(Ref, Ref, Ref, *const Ref, c_uint, Text) -> Ref;

    GetVolatile(Ref) -> Bool;
    GetOrdering(Ref) -> c_int;
    GetCmpXchgSuccessOrdering(Ref) -> c_int;
    GetCmpXchgFailureOrdering(Ref) -> c_int;
    GetAtomicRMWBinOp(Ref) -> c_int;
    GetAtomicSyncScopeID(Ref) -> c_uint;
    GetTypeKind(Ref) -> c_int;
    PrintTypeToString(Ref) -> *mut c_char;
    PointerTypeInContext(Ref, c_uint) -> Ref;
    FunctionType(Ref, *const Ref, c_uint, Bool) -> Ref;
    BuildPointerCast(Ref, Ref, Ref, Text) -> Ref;
    BuildCall2(Ref, Ref, Ref, *const Ref, c_uint, Text) -> Ref;

    InstructionGetDebugLoc(Ref) -> Ref;
    InstructionSetDebugLoc(Ref, Ref);
    DILocationGetLine(Ref) -> c_uint;
    DILocationGetScope(Ref) -> Ref;
    DILocationGetInlinedAt(Ref) -> Ref;
    DIScopeGetFile(Ref) -> Ref;
    DIFileGetDirectory(Ref, *mut c_uint) -> *const u8;
    DIFileGetFilename(Ref, *mut c_uint) -> *const u8;

    GetPreviousInstruction(Ref) -> Ref;
    IntTypeInContext(Ref, c_uint) -> Ref;
    FloatTypeInContext(Ref) -> Ref;
    DoubleTypeInContext(Ref) -> Ref;
    VoidTypeInContext(Ref) -> Ref;
    BuildIntCast2(Ref, Ref, Ref, Bool, Text) -> Ref;
    GetInlineAsm(Ref, *const u8, usize, *const u8, usize, Bool, Bool, c_int, Bool) -> Ref;
}
