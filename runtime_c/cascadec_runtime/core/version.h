#if CC_VERSION != 1
#error "the header and the runtime come from different versions of cascadec: export again"
#endif
