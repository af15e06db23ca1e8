/* Decodes the call-site tables, which LLVM writes alike for every target, and remembers the answers. */
#include "runtime/exceptions/return_site.h"

#include "platform/fault.h"
#include "support/encoded.h"
#include "support/hash.h"

enum { BUCKET_BITS = 12, SITES_IN_BLOCK = 1024 };

/* An action starts with the index of its clause in the type table, which is counted back from its end. */
static const void *read_clause(const uint8_t *action, const uint8_t *types_end, uint8_t encoding) {
    int64_t index = (int64_t)encoded_leb128(&action, true);
    if (index <= 0)
        return NULL;
    uint8_t format = encoding & ENCODING_FORMAT;
    const uint8_t *entry = types_end - index * (format == ENCODING_SDATA4 || format == ENCODING_UDATA4 ? 4 : 8);
    return encoded_pointer(&entry, encoding);
}

static void decode_pad(const UnwindEntry *entry, uint64_t location, ReturnSite *site) {
    const uint8_t *at = entry->call_sites;
    uint8_t encoding = *at++;
    const uint8_t *pads = encoding == ENCODING_OMITTED ? entry->function : encoded_pointer(&at, encoding);
    uint8_t types_encoding = *at++;
    if (types_encoding == ENCODING_OMITTED)
        return;
    size_t size = encoded_leb128(&at, false);
    const uint8_t *types_end = at + size;
    encoding = *at++;
    size = encoded_leb128(&at, false);
    for (const uint8_t *actions = at + size; at < actions;) {
        uint64_t start = encoded_number(&at, encoding);
        uint64_t length = encoded_number(&at, encoding);
        uint64_t pad = encoded_number(&at, encoding);
        uint64_t action = encoded_leb128(&at, false);
        if (location - start < length && pad && action) {
            site->region = read_clause(actions + action - 1, types_end, types_encoding);
            site->pad = site->region ? pads + pad : NULL;
            return;
        }
    }
}

/* Leaves `function` NULL when the frame cannot be followed. */
static void decode(ReturnSite *site) {
    /* A call that does not return may be its function's last instruction. */
    const uint8_t *call = (const uint8_t *)site->address - 1;
    UnwindEntry entry = unwind_find(call);
    if (!entry.has_frame)
        return;
    site->function = entry.function;
    site->layout = entry.layout;
    if (entry.call_sites)
        decode_pad(&entry, call - entry.function, site);
}

/* Each thread fills its own block. The first is shared, as most programs need no other. */
static ReturnSite *allocate_site(void) {
    static ReturnSite first_block[SITES_IN_BLOCK];
    static uint64_t count;
    static _Thread_local ReturnSite *block;
    static _Thread_local uint32_t left;
    uint64_t index = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    if (index < SITES_IN_BLOCK)
        return &first_block[index];
    if (!left) {
        block = fault_allocate(sizeof first_block);
        left = SITES_IN_BLOCK;
    }
    return &block[SITES_IN_BLOCK - left--];
}

const ReturnSite *return_site_find(const void *address) {
    static ReturnSite *buckets[1 << BUCKET_BITS];
    ReturnSite **bucket = &buckets[hash_spread((uintptr_t)address, BUCKET_BITS)];
    ReturnSite *site = LOAD_ACQUIRE(*bucket);
    while (site && site->address != address)
        site = site->next;
    if (UNLIKELY(!site)) {
        site = allocate_site();
        site->address = address;
        decode(site);
        while (!__atomic_compare_exchange_n(bucket, &site->next, site, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            continue;
    }
    return site->function ? site : NULL;
}

const void *return_site_function(const void *instruction) {
    return unwind_find(instruction).function;
}
